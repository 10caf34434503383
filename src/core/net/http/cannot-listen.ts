import { codeOf, messageOf, UserError } from '../../runtime/errors.js';

function explain(port: number, cause: unknown): { code: string; why: string; nextStep: string } {
  switch (codeOf(cause) ?? '') {
    case 'EADDRINUSE':
      return {
        code: 'PORT_IN_USE',
        why: 'the port is taken',
        nextStep: `Stop what listens there (\`ss -ltnp sport = ${port}\` names it), or choose another --port.`,
      };
    case 'EACCES':
      return {
        code: 'PORT_FORBIDDEN',
        why: 'this user may not use that port',
        nextStep: 'Choose a --port above 1023.',
      };
    case 'EADDRNOTAVAIL':
      return {
        code: 'ADDRESS_NOT_LOCAL',
        why: 'this machine does not have that address',
        nextStep: 'Give --ip one that it has. Behind NAT, the outer one goes in --advertise_ip.',
      };
    default:
      return { code: 'CANNOT_LISTEN', why: messageOf(cause), nextStep: 'Check --ip and --port.' };
  }
}

export function cannotListen(ip: string, port: number, cause: unknown): UserError {
  const { code, why, nextStep } = explain(port, cause);
  return new UserError(`Cannot listen on ${ip}:${port}: ${why}.`, { code, nextStep, cause });
}
