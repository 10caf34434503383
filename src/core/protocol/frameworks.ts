import { DEFAULT_ROLE } from '../resources/roles.js';
import type { FrameworkInfo } from './messages.js';

export function hasCapability(info: FrameworkInfo, type: FrameworkInfo.Capability.Type): boolean {
  return info.capabilities?.some((capability) => capability.type === type) ?? false;
}

export function rolesOf(info: FrameworkInfo): readonly string[] {
  return hasCapability(info, 'MULTI_ROLE') ? (info.roles ?? []) : [info.role ?? DEFAULT_ROLE];
}
