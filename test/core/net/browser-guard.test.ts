import { expect, test } from 'vitest';
import { browserGuard } from '../../../src/core/net/http/browser-guard.js';

const REBOUND = { host: 'rebound.example' };

test.each(['127.0.0.1', '127.8.0.3', '::1', '0:0:0:0:0:0:0:1', '::ffff:127.0.0.1'])(
  'a daemon on %s answers to no foreign name',
  (ip) => expect(() => browserGuard(ip, 'box')(REBOUND)).toThrow('does not answer'),
);

test.each(['192.0.2.1', '0.0.0.0', '::', '2001:db8::1', '::ffff:192.0.2.1'])('a daemon on %s answers to any', (ip) =>
  expect(() => browserGuard(ip, 'box')(REBOUND)).not.toThrow(),
);
