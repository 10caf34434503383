// A secure cluster's CA. Import it lazily: the X.509 library is slow to load, and only a master needs it.
import { createPrivateKey, createPublicKey, randomBytes, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { newKey } from '../../net/tls/files.js';
import { fingerprintOf } from '../../net/tls/joining.js';
import { ORGANIZATION, type Role } from '../../net/tls/settings.js';
import { DAY } from '../../runtime/clock.js';

const AUTHORITY_LIFE = 20 * 365 * DAY;
const CERTIFICATE_LIFE = 365 * DAY;
/** How far behind the master's another machine's clock may be. */
const CLOCK_SKEW_MAX = DAY;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export interface Holder {
  readonly role: Role;
  readonly name: string;
  /** PEM. Its private key will do too. */
  readonly publicKey: string;
  /** The IP addresses and host names that it may serve at. */
  readonly addresses: readonly string[];
}

type Draft = Pick<x509.X509CertificateCreateWithKeyParams, 'subject' | 'issuer'> & { extensions: x509.Extension[] };

const spkiOf = (key: string): x509.PublicKey =>
  new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' }));

async function sign(draft: Draft, publicKey: string, signer: string, now: number, life: number): Promise<string> {
  const der = createPrivateKey(signer).export({ type: 'pkcs8', format: 'der' });
  const identifiers = [
    await x509.SubjectKeyIdentifierExtension.create(spkiOf(publicKey)),
    await x509.AuthorityKeyIdentifierExtension.create(spkiOf(signer)),
  ];
  const certificate = await x509.X509CertificateGenerator.create({
    ...draft,
    extensions: [...draft.extensions, ...identifiers],
    serialNumber: `01${randomBytes(16).toString('hex')}`,
    notBefore: new Date(now - CLOCK_SKEW_MAX),
    notAfter: new Date(now + life),
    publicKey: spkiOf(publicKey),
    signingKey: await webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
  });
  return `${certificate.toString('pem')}\n`;
}

export class Authority {
  /** Both are PEM. */
  constructor(
    readonly cert: string,
    readonly key: string,
  ) {}

  static async create(now: number): Promise<Authority> {
    const key = newKey();
    const subject: x509.JsonName = [
      { O: [ORGANIZATION] },
      { CN: [`mesosctl cluster ${randomBytes(6).toString('hex')}`] },
    ];
    const extensions = [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
    ];
    return new Authority(await sign({ subject, issuer: subject, extensions }, key, key, now, AUTHORITY_LIFE), key);
  }

  get fingerprint(): string {
    return fingerprintOf(new X509Certificate(this.cert).raw);
  }

  issue({ role, name, publicKey, addresses }: Holder, now: number): Promise<string> {
    const { clientAuth, serverAuth } = x509.ExtendedKeyUsage;
    const names = [...new Set(addresses)].map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
    const extensions = [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension(names.length > 0 ? [clientAuth, serverAuth] : [clientAuth]),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ];
    const subject: x509.JsonNameParams = [{ O: [ORGANIZATION] }, { OU: [role] }, { CN: [{ utf8String: name }] }];
    const issuer = new x509.X509Certificate(this.cert).subjectName;
    return sign({ subject: new x509.Name(subject), issuer, extensions }, publicKey, this.key, now, CERTIFICATE_LIFE);
  }
}
