// Registry logins, in the formats of Docker's config.json and of its older .dockercfg.
import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isObject } from '../runtime/collections.js';
import { badValue } from './bad-value.js';
import { decodeSavedText, whyUnreadable } from './saved-text.js';
import type { ValueType } from './value-types.js';

export const DOCKER_HUB = 'docker.io';
const HUB_ALIASES = new Set(['index.docker.io', 'registry-1.docker.io']);
const RIGHT_FORM = `Give the JSON of Docker's config.json, such as {"auths": {"REGISTRY": {"auth": "BASE64"}}}, or its path.`;

/** Under the Engine API's names. */
export interface RegistryLogin {
  readonly serveraddress: string;
  readonly username: string;
  readonly password: string;
  readonly identitytoken?: string;
}

/** By registry, as `registryName` writes it. */
export type DockerConfig = ReadonlyMap<string, RegistryLogin>;

export function registryName(address: string): string {
  const [host = ''] = address.replace(/^https?:\/\//, '').split('/');
  return HUB_ALIASES.has(host) ? DOCKER_HUB : host;
}

function loginOf(serveraddress: string, entry: unknown): RegistryLogin | undefined {
  if (!isObject(entry)) return undefined;
  const field = (name: string): string | undefined => (typeof entry[name] === 'string' && entry[name]) || undefined;
  const [name, ...rest] = Buffer.from(field('auth') ?? '', 'base64')
    .toString()
    .split(':');
  const [username = '', password = ''] = name ? [name, rest.join(':')] : [field('username'), field('password')];
  const identitytoken = field('identitytoken');
  return username || identitytoken ? { serveraddress, username, password, identitytoken } : undefined;
}

export function parseDockerConfig(text: string): DockerConfig {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    // The parser's message would quote a part of the text, which is secret.
  }
  if (!isObject(parsed)) throw badValue('This is not a JSON object.', RIGHT_FORM);
  const entries = Object.entries(isObject(parsed.auths) ? parsed.auths : parsed);
  const logins = entries.flatMap(([address, entry]) => loginOf(address, entry) ?? []);
  if (logins.length === 0 && (parsed.credsStore || parsed.credHelpers))
    throw badValue('It names a credential helper, which the agent does not run, and holds no login.', RIGHT_FORM);
  return new Map(logins.map((login) => [registryName(login.serveraddress), login]));
}

function readConfig(path: string): string {
  try {
    return decodeSavedText(readFileSync(path));
  } catch (error) {
    throw badValue(`Cannot read ${path}: ${whyUnreadable(error)}.`, RIGHT_FORM);
  }
}

export const dockerConfig: ValueType<DockerConfig> = {
  placeholder: 'JSON',
  parse: (value) => parseDockerConfig(isAbsolute(value) ? readConfig(value) : value),
  // Anyone can read /flags.
  format: (config) => JSON.stringify({ auths: Object.fromEntries([...config.keys()].map((name) => [name, {}])) }),
};
