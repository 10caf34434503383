// Frameworks are not stored, so a new master cannot tell whose one is until an agent returns with its tasks. Whoever
// subscribed with its id before then would get those tasks. So under ACLs an id holds a digest of its principal.
import { createHash } from 'node:crypto';
import type { MasterFlags } from '../../flags/master-flags.js';
import type { FrameworkInfo } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { PRINCIPAL_CHANGED } from '../validation/framework.js';

const SEALED = /^[\da-f-]{36}(-[\da-f]{16})-\d{4,}$/;

function sealOf({ principal }: FrameworkInfo): string {
  return principal === undefined ? '' : `-${createHash('sha256').update(principal).digest('hex').slice(0, 16)}`;
}

/**
 * The seal goes before the id's number, since tools know an id by that ending. Without ACLs there is none, as any
 * principal may then end any framework anyway.
 */
export function sealFor(info: FrameworkInfo, { acls }: MasterFlags): string {
  return acls === undefined ? '' : sealOf(info);
}

export function sealProblem(info: FrameworkInfo): Problem {
  const [, seal] = SEALED.exec(info.id?.value ?? '') ?? [];
  return seal === undefined || seal === sealOf(info) ? undefined : PRINCIPAL_CHANGED;
}
