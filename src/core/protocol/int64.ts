import type { Int64, TimeInfo } from './messages.js';

const SAFE_MAX = BigInt(Number.MAX_SAFE_INTEGER);
const NANOSECONDS_PER_MS = 1e6;

/** A number, unless that would lose digits. */
export function narrowed(value: bigint): Int64 {
  return value >= -SAFE_MAX && value <= SAFE_MAX ? Number(value) : value;
}

/** The result serves as a DurationInfo too. */
export function toNanoseconds(milliseconds: number): TimeInfo {
  return { nanoseconds: narrowed(BigInt(Math.round(milliseconds * 1000)) * 1000n) };
}

export function toMilliseconds({ nanoseconds }: TimeInfo): number {
  return Number(nanoseconds) / NANOSECONDS_PER_MS;
}
