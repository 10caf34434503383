// Keys and certificates on disk, as PEM, so that curl and frameworks can use them too.
import type * as Crypto from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { WORLD_READABLE, writeWhole } from '../../flags/private-files.js';
import { decodeSavedText, whyUnreadable } from '../../flags/saved-text.js';
import type { TlsFiles } from '../../flags/ssl-variables.js';
import { UsageError } from '../../runtime/errors.js';
import type { TlsSettings } from './settings.js';

export interface Identity {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** Loaded late, as every client imports this file and few have a certificate. */
const crypto = (): typeof Crypto => process.getBuiltinModule('node:crypto');
const certificateOf = (pem: string): Crypto.X509Certificate => new (crypto().X509Certificate)(pem);

const badFile = (path: string, why: string, nextStep: string): UsageError =>
  new UsageError(`Cannot use ${path}: ${why}.`, { code: 'BAD_CERTIFICATE', nextStep });

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw badFile(path, whyUnreadable(error), 'Check the path, and that this user may read it.');
  }
}

function readPem(path: string, check: (pem: string) => unknown, what: string): string {
  const text = reading(path, () => decodeSavedText(readFileSync(path)));
  try {
    check(text);
    return text;
  } catch {
    throw badFile(path, `it is not ${what}`, 'Give a PEM file, which starts with -----BEGIN.');
  }
}

const readCertificate = (path: string): string => readPem(path, certificateOf, 'a certificate');
const readKey = (path: string): string =>
  readPem(path, (pem) => crypto().createPrivateKey(pem), 'a private key without a passphrase');

function certificatesIn(directory: string): string[] {
  const found = reading(directory, () =>
    readdirSync(directory)
      .map((name) => join(directory, name))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .flatMap(
        (path) => readFileSync(path, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [],
      ),
  );
  if (found.length > 0) return found;
  throw badFile(directory, 'it holds no certificate', "Put your CA's there, as a PEM file.");
}

function readPair(certPath: string, keyPath: string): Pick<Identity, 'cert' | 'key'> {
  const [cert, key] = [readCertificate(certPath), readKey(keyPath)];
  if (certificateOf(cert).checkPrivateKey(crypto().createPrivateKey(key))) return { cert, key };
  throw badFile(keyPath, `it is not the key of ${certPath}`, 'Give the key that the certificate was made for.');
}

export function readTlsFiles({ cert, key, ca, caDirectory, verifies, tuning }: TlsFiles): TlsSettings {
  const alone = cert === undefined ? key : key === undefined ? cert : undefined;
  if (alone) throw badFile(alone, 'a certificate and its key go together', 'Name both.');
  const authorities = [...(ca ? [readCertificate(ca)] : []), ...(caDirectory ? certificatesIn(caDirectory) : [])];
  return {
    ...(cert && key && readPair(cert, key)),
    ca: authorities.join('\n') || undefined,
    tuning,
    trustsAnyServer: verifies === false,
  };
}

export function newKey(): string {
  const { privateKey } = crypto().generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
}

export function publicKeyOf(key: string): string {
  return String(crypto().createPublicKey(key).export({ type: 'spki', format: 'pem' }));
}

export function expiryOf(cert: string): number {
  return Date.parse(certificateOf(cert).validTo);
}

/** What a member of a secure cluster has from its CA. Only a master has the CA's key. */
export class IdentityFolder {
  readonly paths: Readonly<Record<keyof Identity | 'caKey', string>>;

  constructor(directory: string) {
    const file = (name: string): string => join(directory, `${name}.pem`);
    this.paths = { ca: file('ca'), cert: file('cert'), key: file('key'), caKey: file('ca-key') };
  }

  has(part: keyof IdentityFolder['paths']): boolean {
    return existsSync(this.paths[part]);
  }

  read(): Identity {
    return { ca: this.ca(), ...readPair(this.paths.cert, this.paths.key) };
  }

  ca(): string {
    return readCertificate(this.paths.ca);
  }

  authority(): Pick<Identity, 'cert' | 'key'> {
    return readPair(this.paths.ca, this.paths.caKey);
  }

  /** Made on first use, and kept through every renewal. */
  key(): string {
    if (!this.has('key')) writeWhole(this.paths.key, newKey());
    return readKey(this.paths.key);
  }

  /** The CA's certificate goes last, so that it is never there without the rest. */
  save({ ca, cert, caKey }: { readonly ca?: string; readonly cert?: string; readonly caKey?: string }): void {
    if (caKey) writeWhole(this.paths.caKey, caKey);
    if (cert) writeWhole(this.paths.cert, cert, WORLD_READABLE);
    if (ca) writeWhole(this.paths.ca, ca, WORLD_READABLE);
  }
}
