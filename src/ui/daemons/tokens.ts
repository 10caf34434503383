import { readSavedText, resolveFileValue } from '../../core/flags/saved-text.js';
import { type JoinToken, parseToken, type TokenReport } from '../../core/net/tls/joining.js';
import { HOUR } from '../../core/runtime/clock.js';
import { checkedStdin } from '../stdin.js';

export const TOKEN_TTL_DEFAULT = HOUR;
const INPUT_BYTES_MAX = 4096;

/** The token itself, `-` for stdin, or `file://PATH`. */
export async function readToken(given: string): Promise<JoinToken> {
  const text = given === '-' ? await readSavedText(checkedStdin(), INPUT_BYTES_MAX) : resolveFileValue(given);
  return parseToken(text ?? '');
}

export function commandFor({ role, token }: Pick<TokenReport, 'role' | 'token'>): string {
  if (role === 'operator') return `mesosctl cluster login ${token}`;
  return `mesosctl ${role} start --join ${token} --detach${role === 'master' ? ' --zk=...' : ''}`;
}
