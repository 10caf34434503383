import type { scheduler } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { ensure } from '../../runtime/collections.js';
import { UUID_BYTES } from '../../runtime/random.js';

const NEEDS_NO_DETAILS: ReadonlySet<scheduler.Call.Type> = new Set(['UNKNOWN', 'TEARDOWN', 'REVIVE', 'SUPPRESS']);

/** The field that holds each type's details. It is remembered, since a string that is made anew is slow to look up as a key. */
const detailsFields = new Map<scheduler.Call.Type, string>();

/** The checks that need no state. A call that fails one gets a 400. */
export function callProblem(call: scheduler.Call): Problem {
  const { type, framework_id } = call;
  if (type === undefined) return "Expecting 'type' to be present";
  const detailsField = ensure(detailsFields, type, () => type.toLowerCase());
  if (!NEEDS_NO_DETAILS.has(type) && !(detailsField in call)) return `Expecting '${detailsField}' to be present`;
  if (type !== 'SUBSCRIBE' && !framework_id) return "Expecting 'framework_id' to be present";
  const described =
    type === 'SUBSCRIBE' ? call.subscribe : type === 'UPDATE_FRAMEWORK' ? call.update_framework : undefined;
  if (described && (described.framework_info.id?.value ?? '') !== (framework_id?.value ?? '')) {
    return `'framework_id' differs from '${detailsField}.framework_info.id'`;
  }
  const uuid = (call.acknowledge ?? call.acknowledge_operation_status)?.uuid;
  return uuid && uuid.length !== UUID_BYTES
    ? `Not a valid UUID: it has ${uuid.length} bytes, not ${UUID_BYTES}`
    : undefined;
}
