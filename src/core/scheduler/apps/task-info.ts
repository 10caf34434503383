// A Mesos TaskInfo in JSON. Its resources are read as written, since ranges that overlap are a fault to be named.
import type { Field } from '../../documents/field.js';
import { DEFAULT_ROLE } from '../../resources/roles.js';
import { type AppPort, PORT_MAX, scalarsOf, type Workload } from './app.js';
import { UNNAMED } from './field-values.js';

interface Asked {
  readonly amounts: Record<string, number>;
  readonly ports: AppPort[];
  readonly reservedFor: Set<string>;
  allocatedTo?: string;
}

function addPorts(ports: AppPort[], range: Field): void {
  const { begin, end } = range.members();
  const [first = 1, last = 0] = [begin?.count(PORT_MAX), end?.count(PORT_MAX)];
  if (first > last || first === 0)
    throw range.problem('This is no range of ports.', "Give a 'begin' above 0, and an 'end' that is not below it.");
  if (ports.length + last - first > PORT_MAX)
    throw range.problem('The ranges hold more ports than there are.', 'Give each port once.');
  for (let hostPort = first; hostPort <= last; hostPort++) ports.push({ hostPort, protocol: 'tcp', field: range.path });
}

function readResources(list: Field | undefined): Asked {
  const asked: Asked = { amounts: {}, ports: [], reservedFor: new Set() };
  for (const field of list?.items() ?? []) {
    const { name, scalar, ranges, role, reservations, allocation_info } = field.members();
    if (!name) throw field.problem("'name' is missing.", 'Name the resource, as in "name": "cpus".');
    const amount = scalar?.members().value?.amount();
    if (amount !== undefined) asked.amounts[name.text()] = (asked.amounts[name.text()] ?? 0) + amount;
    if (name.text() === 'ports')
      for (const range of ranges?.members().range?.items() ?? []) addPorts(asked.ports, range);
    asked.reservedFor.add((reservations?.items().at(-1)?.members().role ?? role)?.text() ?? DEFAULT_ROLE);
    asked.allocatedTo ??= allocation_info?.members().role?.text();
  }
  return asked;
}

function readExecutor(field: Field): Workload['executor'] {
  const { executor_id, resources } = field.members();
  const { amounts, ports } = readResources(resources);
  const id = executor_id?.members().value?.text() ?? UNNAMED;
  return { id, scalars: scalarsOf(amounts), ports: [...new Set(ports.flatMap(({ hostPort }) => hostPort ?? []))] };
}

export function readTaskInfo(field: Field): Workload {
  const { task_id, name, resources, executor } = field.members();
  const { amounts, ports, reservedFor, allocatedTo } = readResources(resources);
  const reserved = [...reservedFor].find((role) => role !== DEFAULT_ROLE);
  return {
    format: 'task',
    id: task_id?.members().value?.text() || name?.text() || UNNAMED,
    instances: 1,
    amounts,
    ports,
    executor: executor && readExecutor(executor),
    constraints: [],
    role: allocatedTo ?? reserved,
    acceptedResourceRoles: reserved === undefined ? undefined : [...reservedFor],
  };
}
