import { isIPv4 } from 'node:net';
import { machineName, scheduledMachines } from '../../protocol/machines.js';
import type { MachineID, maintenance } from '../../protocol/messages.js';
import { firstProblem, type Problem, within } from '../../protocol/problems.js';

const MACHINES_MAX = 100_000;
const HOSTNAME_CHARACTERS_MAX = 255;

function machineProblem({ hostname = '', ip = '' }: MachineID): Problem {
  if (!hostname && !ip) return "Both 'hostname' and 'ip' for a machine are empty";
  if (hostname.length > HOSTNAME_CHARACTERS_MAX)
    return `A hostname has ${hostname.length} characters, and may have ${HOSTNAME_CHARACTERS_MAX}`;
  return ip && !isIPv4(ip) ? `The ip of machine '${hostname}' is '${ip}', which is not an IPv4 address` : undefined;
}

function repetitionProblem(machines: readonly MachineID[]): Problem {
  const seen = new Set<string>();
  return firstProblem(machines.map(machineName), (name) => {
    if (seen.has(name)) return `Machine '${name}' appears more than once`;
    seen.add(name);
    return undefined;
  });
}

export function machinesProblem(machines: readonly MachineID[]): Problem {
  if (machines.length === 0) return 'List of machines is empty';
  return firstProblem(machines, machineProblem) ?? repetitionProblem(machines);
}

function windowProblem({ machine_ids = [], unavailability: { duration } }: maintenance.Window): Problem {
  if (duration && duration.nanoseconds < 0)
    return `Unavailability 'duration' is negative: ${duration.nanoseconds} nanoseconds`;
  return machinesProblem(machine_ids);
}

/** `down` names the machines that are down, which must stay in the schedule. */
export function scheduleProblem(schedule: maintenance.Schedule, down: Iterable<string>): Problem {
  const machines = (schedule.windows ?? []).flatMap(({ machine_ids = [] }) => machine_ids);
  if (machines.length > MACHINES_MAX)
    return `The schedule has ${machines.length} machines, and may have ${MACHINES_MAX}`;
  const scheduled = scheduledMachines(schedule);
  const dropped = [...down].find((name) => !scheduled.has(name));
  return (
    firstProblem(schedule.windows, (window, index) => within(`windows[${index}]`, windowProblem(window))) ??
    repetitionProblem(machines) ??
    (dropped && `Machine '${dropped}' is down and cannot be removed from the schedule. Bring it up first`)
  );
}
