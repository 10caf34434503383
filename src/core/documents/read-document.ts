// The one reader of the files that users write.
import { createReadStream } from 'node:fs';
import { readSavedText } from '../flags/saved-text.js';
import { MEBIBYTE } from '../flags/units.js';
import { Field } from './field.js';
import { badFile, type Tree, unreadableFile } from './tree.js';

const DOCUMENT_MEBIBYTES_MAX = 16;

/** Goes by the file's extension, or without a known one by how the text starts. */
function isJson(text: string, file: string): boolean {
  return /\.jsonc?$/i.test(file) || (!/\.ya?ml$/i.test(file) && /^\s*[{[/]/.test(text));
}

/** Each parser is loaded only when it is needed. */
async function treeOf(text: string, file: string): Promise<Tree | undefined> {
  const parse = isJson(text, file)
    ? (await import('./json-tree.js')).jsonTree
    : (await import('./yaml-tree.js')).yamlTree;
  try {
    return parse(text, file);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw badFile(file, 'It is nested too deeply.', 'Check that this is the file that you meant.');
  }
}

/** `file` is what errors call it. */
export async function parseDocument(text: string, file: string): Promise<Field> {
  if (text.includes('\0'))
    throw badFile(file, 'It is not text, or is UTF-16 with no byte order mark.', 'Save it as UTF-8.');
  if (/^\s*```/.test(text))
    throw badFile(file, 'It starts with a Markdown code fence.', 'Remove the lines with ``` at its start and end.');
  const tree = await treeOf(text.replaceAll('\r', '\n'), file);
  if (!tree) throw badFile(file, 'It is empty.', 'Give JSON or YAML.');
  return new Field(file, tree);
}

/** JSON or YAML from a file, or from stdin if the path is `-`. */
export async function readDocument(path: string, openStdin: () => AsyncIterable<Uint8Array>): Promise<Field> {
  const file = path === '-' ? 'stdin' : path;
  const source = path === '-' ? openStdin() : createReadStream(path);
  const text = await readSavedText(source, DOCUMENT_MEBIBYTES_MAX * MEBIBYTE).catch((error: unknown) => {
    throw unreadableFile(file, error, 'Give the path of a JSON or YAML file, or - for stdin.');
  });
  if (text === undefined)
    throw badFile(file, `It is over ${DOCUMENT_MEBIBYTES_MAX} MiB.`, 'Check that this is the file that you meant.');
  return parseDocument(text, file);
}
