// From a task's URIs to what is to be fetched.
import { basename, isAbsolute, join } from 'node:path';
import type { CommandInfo } from '../../protocol/messages.js';
import { messageOf } from '../../runtime/errors.js';
import { IS_WINDOWS } from '../../runtime/platform.js';
import { fetchFailure, type Item, type Source } from './jobs.js';
import { namesIn } from './names.js';

const SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;

/** Goes by the text alone, as the URI that is complained of may be malformed. */
function maskPassword(uri: string): string {
  const [start] = /^[^/]*\/\/[^/:]*:/.exec(uri) ?? [];
  if (start === undefined) return uri;
  if (URL.canParse(uri) && new URL(uri).password === '') return uri;
  const end = uri.lastIndexOf('@', URL.canParse(uri) ? `${uri}/`.indexOf('/', start.length) : Infinity);
  return end < start.length ? uri : `${start}***${uri.slice(end)}`;
}

function localSource(uri: string, frameworksHome: string | undefined): Source {
  const path = uri.replace(/^file:\/\/(?:localhost(?=\/))?/i, '');
  // file:///C:/x names C:/x.
  if (isAbsolute(path)) return { path: IS_WINDOWS ? path.replace(/^\/(?=\w:)/, '') : path };
  if (path !== uri) throw new Error('A file URI needs an absolute path, as in file:///srv/app.tar');
  if (frameworksHome !== undefined) return { path: join(frameworksHome, path) };
  throw new Error('A relative path was passed, but the agent has no --frameworks_home');
}

function sourceOf(uri: string, frameworksHome: string | undefined): Source {
  if (uri === '' || uri.includes('\0')) throw new Error('Malformed URI: it is empty, or has a NUL');
  const scheme = SCHEME.exec(uri)?.[1]?.toLowerCase() ?? 'file';
  if (scheme === 'file') return localSource(uri, frameworksHome);
  if (scheme !== 'http' && scheme !== 'https')
    throw new Error(`This agent does not support ${scheme}:// URIs, only http://, https://, file:// and paths`);
  if (!URL.canParse(uri)) throw new Error('Malformed URI');
  return { url: uri };
}

/** As in Mesos, it is all that follows the last slash, a query included. */
function defaultName(source: Source): string {
  const name = 'path' in source ? basename(source.path) : /\/\/.*\/([^/]*)$/s.exec(source.url)?.[1];
  if (name) return name;
  throw new Error('Malformed URI (missing path): it names no file, and there is no output_file');
}

export function itemOf(uri: CommandInfo.URI, frameworksHome: string | undefined): Item {
  const value = uri.value.trim();
  const shown = maskPassword(value);
  try {
    const source = sourceOf(value, frameworksHome);
    const name = uri.output_file ?? defaultName(source);
    if (namesIn(name).length === 0) throw new Error(`The output_file '${name}' names no file`);
    const treatment = uri.executable ? 'make-executable' : uri.extract === false ? 'copy' : 'extract';
    return { shown, source, name, treatment };
  } catch (cause) {
    throw new Error(fetchFailure(shown, messageOf(cause)), { cause });
  }
}
