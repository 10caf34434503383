// How quickly a master gives agents up, and how long it remembers them.
import { badValue } from '../bad-value.js';
import { flag, formerly, optional } from '../flag-table.js';
import { formatDuration, parseDuration } from '../units.js';
import { positiveDuration, type ValueType } from '../value-types.js';

export interface Rate {
  readonly count: number;
  readonly period: number;
}

const rate: ValueType<Rate> = {
  placeholder: 'N/DURATION',
  parse(text) {
    const [, count, period] = /^([1-9]\d*)\/(.+)$/.exec(text) ?? [];
    if (count && period) return { count: Number(count), period: parseDuration(period) };
    throw badValue(`'${text}' is not a rate.`, 'Give a number of agents and a duration, such as 1/10mins.');
  },
  format: ({ count, period }) => `${count}/${formatDuration(period)}`,
};

/** As in Mesos, the sign may be left out. */
const percentage: ValueType<number> = {
  placeholder: 'PERCENT',
  parse(text) {
    const percent = /^\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
    if (percent <= 100) return percent;
    throw badValue(`'${text}' is not a percentage.`, 'Give one from 0% to 100%.');
  },
};

// prettier-ignore
export const REMOVAL_FLAGS = {
  agent_removal_rate_limit: formerly('slave_removal_rate_limit', optional(rate, "Mark silent agents unreachable no faster than this, such as '1/10mins'")),
  recovery_agent_removal_limit: formerly('recovery_slave_removal_limit', flag(percentage, '100%', 'Exit rather than give up on more than this share of the agents after a failover')),
  registry_max_agent_age: flag(positiveDuration, '2weeks', 'How long to remember an unreachable or gone agent'),
  registry_gc_interval: flag(positiveDuration, '15mins', 'How often to forget those that are older'),
};
