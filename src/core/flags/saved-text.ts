// Reading text files in the ways that people save them.
import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../runtime/errors.js';
import { badValue } from './bad-value.js';

const FILE_SCHEME = 'file://';
const FILE_BYTES_MAX = 16 * 1024 * 1024;

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'this user may not read it',
};

/** Why a file could not be read, as the end of a sentence. */
export function whyUnreadable(error: unknown): string {
  return READ_FAILURES[codeOf(error) ?? ''] ?? messageOf(error);
}

/** Going by the BOM, if there is one. */
export function savedEncodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Text as editors and shells save it: UTF-8 with or without a BOM, or UTF-16 with one. CRLF becomes LF. */
export function decodeSavedText(bytes: Uint8Array): string {
  return new TextDecoder(savedEncodingOf(bytes)).decode(bytes).replaceAll('\r\n', '\n');
}

/** Reads to the end, or gives `undefined` as soon as there is more than `bytesMax`. */
export async function readSavedText(source: AsyncIterable<Uint8Array>, bytesMax: number): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    if ((size += chunk.length) > bytesMax) return undefined;
    chunks.push(chunk);
  }
  return decodeSavedText(Buffer.concat(chunks));
}

/** A flag's value, or what the file holds if the value is `file://PATH`. */
export function resolveFileValue(value: string): string {
  if (!value.startsWith(FILE_SCHEME)) return value;
  const path = value.slice(FILE_SCHEME.length);
  try {
    const stats = statSync(path);
    if (stats.isDirectory() || stats.isCharacterDevice()) throw new Error('it is not a file');
    if (stats.size > FILE_BYTES_MAX) throw new Error('it is too large to be a value');
    return decodeSavedText(readFileSync(path)).trim();
  } catch (error) {
    throw badValue(
      `Cannot read ${path}: ${whyUnreadable(error)}.`,
      'Give the value itself, or a readable file as file:///path/to/it.',
    );
  }
}
