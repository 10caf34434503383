// Files of principals and secrets: Mesos's JSON, the same as YAML, or its older lines of `principal secret`.
// No complaint about one quotes what it holds.
import { createReadStream } from 'node:fs';
import type { Field } from '../../documents/field.js';
import { parseDocument } from '../../documents/read-document.js';
import { badFile, unreadableFile } from '../../documents/tree.js';
import { readSavedText } from '../../flags/saved-text.js';
import { UsageError, UserError } from '../../runtime/errors.js';
import type { Credential } from './keyring.js';

const FILE_BYTES_MAX = 4 * 1024 * 1024;
const RIGHT_FORM = `Write 'PRINCIPAL SECRET' on a line, or JSON such as {"principal": "ops", "secret": "..."}.`;
const QUOTATION = /(Not valid \w+).*|, not '.*/s;

interface Entry extends Credential {
  readonly place: string;
}

const isStructured = (text: string): boolean =>
  /^(?:[{[]|\/[/*]|---|```|- |(?:credentials|principal|secret):)/.test(text.replace(/^\s*#.*$/gm, '').trimStart());

function entriesOfLines(text: string, file: string): Entry[] {
  return text.split(/[\n\r]/).flatMap((line, index) => {
    const [principal, secret, ...more] = line.trim().split(/\s+/);
    if (!principal || principal.startsWith('#')) return [];
    const place = `${file}, line ${index + 1}`;
    if (secret !== undefined && more.length === 0) return [{ principal, secret, place }];
    throw badFile(place, 'Expected two words: a principal and its secret.', RIGHT_FORM);
  });
}

function entriesOf(root: Field): Entry[] {
  const list = root.isObject && root.members().credentials ? root.fields(['credentials']).credentials : root;
  return list.items().map((item) => {
    const { principal, secret } = item.fields(['principal', 'secret']);
    return { principal: principal.text(), secret: secret.text(), place: item.place };
  });
}

async function entriesOfDocument(text: string, file: string): Promise<Entry[]> {
  try {
    return entriesOf(await parseDocument(text, file));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const unquoted = error.message.replace(QUOTATION, '$1.').replace(/\*\S+ refers to no value.*/s, 'Not valid YAML.');
    throw new UsageError(unquoted, { code: error.code, nextStep: RIGHT_FORM });
  }
}

function check(entries: readonly Entry[]): void {
  const seen = new Set<string>();
  for (const { principal, secret, place } of entries) {
    if (principal === '' || /[\p{Cc}:]/u.test(principal))
      throw badFile(place, 'The principal is empty, or has a colon or a control character.', RIGHT_FORM);
    if (secret === '') throw badFile(place, 'The secret is empty.', 'Give a long random one.');
    if (seen.has(principal)) throw badFile(place, 'This principal is listed twice.', 'Keep one of the two.');
    seen.add(principal);
  }
}

/** `file` is what errors call it. */
export async function parseCredentials(text: string, file: string): Promise<[Credential, ...Credential[]]> {
  const entries = isStructured(text) ? await entriesOfDocument(text, file) : entriesOfLines(text, file);
  check(entries);
  const [first, ...others] = entries.map(({ principal, secret }) => ({ principal, secret }));
  if (!first) throw badFile(file, 'It holds no credential.', RIGHT_FORM);
  return [first, ...others];
}

export async function readCredentials(path: string): Promise<[Credential, ...Credential[]]> {
  const text = await readSavedText(createReadStream(path), FILE_BYTES_MAX).catch((error: unknown) => {
    throw unreadableFile(path, error, 'Give the path of a file of credentials that this user can read.');
  });
  if (text === undefined) throw badFile(path, 'It is too large.', 'Check that this is the file that you meant.');
  return parseCredentials(text, path);
}

export async function readCredential(path: string): Promise<Credential> {
  const [credential, ...others] = await readCredentials(path);
  if (others.length === 0) return credential;
  throw badFile(path, `It holds ${others.length + 1} credentials.`, 'Give a file with only the one to present.');
}
