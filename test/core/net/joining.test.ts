import { expect, test } from 'vitest';
import { formatToken, parseToken } from '../../../src/core/net/tls/joining.js';

const token = { role: 'agent', master: '192.0.2.1:5050', fingerprint: 'f'.repeat(43), secret: 's'.repeat(32) } as const;

test('a token is read as it was written', () => {
  expect(parseToken(`${formatToken(token)}\n`)).toEqual(token);
});

test.each([
  [formatToken(token).replace('mesosctl1', 'mesosctl2'), /from a newer mesosctl/],
  [' mesosctl10:of-any-shape', /from a newer mesosctl/],
  [formatToken(token).slice(0, -1), /not a join token/],
  ['mesosctl0:agent', /not a join token/],
])('%s is refused as %s', (text, complaint) => {
  expect(() => parseToken(text)).toThrow(complaint);
});
