// The variables that Marathon and Singularity give a task.
import { portVariables } from '../task-spec.js';
import type { AppPort } from './app.js';
import type { Assignment } from './deployable.js';
import type { AppDetails } from './details.js';

/** A port of the definition, with the number that it got. */
export interface BoundPort extends AppPort {
  readonly hostPort: number;
}

type Variable = readonly [name: string, value: string | number | undefined];

/** Marathon leaves out a label whose variable would have a longer name or value. */
const LABEL_CHARACTERS_MAX = 512;

const variableName = (text: string): string => text.replaceAll(/\W+/g, '_').toUpperCase();

/** As Marathon prints an amount: `1.0`, not `1`. */
const decimal = (amount = 0): string => (Number.isInteger(amount) ? amount.toFixed(1) : String(amount));

function labelVariables(labels: AppDetails['labels']): Variable[] {
  const usable = [...labels]
    .map(([key, value]) => ({ key: variableName(key), name: `MARATHON_APP_LABEL_${variableName(key)}`, value }))
    .filter(({ name, value }) => Math.max(name.length, value.length) < LABEL_CHARACTERS_MAX);
  return [
    ['MARATHON_APP_LABELS', usable.map(({ key }) => key).join(' ')],
    ...usable.map(({ name, value }): Variable => [name, value]),
  ];
}

function namedPortVariables({ hostPort, containerPort, servicePort, name }: BoundPort): Variable[] {
  const declared = (containerPort ?? servicePort) || hostPort;
  return [declared, ...(name ? [variableName(name)] : [])].map((suffix) => [`PORT_${suffix}`, hostPort]);
}

function marathonVariables(app: AppDetails, { hostname, version }: Assignment, ports: BoundPort[]): Variable[] {
  return [
    ['HOST', hostname],
    ['MARATHON_APP_ID', app.id],
    ['MARATHON_APP_VERSION', version && new Date(version.createdAt).toISOString()],
    ['MARATHON_APP_DOCKER_IMAGE', app.container?.image],
    ['MARATHON_APP_RESOURCE_CPUS', decimal(app.amounts.cpus)],
    ['MARATHON_APP_RESOURCE_MEM', decimal(app.amounts.mem)],
    ['MARATHON_APP_RESOURCE_DISK', decimal(app.amounts.disk)],
    ['MARATHON_APP_RESOURCE_GPUS', app.amounts.gpus],
    ...labelVariables(app.labels),
    ...ports.flatMap(namedPortVariables),
  ];
}

function singularityVariables(app: AppDetails, assignment: Assignment): Variable[] {
  return [
    ['TASK_ID', assignment.taskId],
    ['TASK_REQUEST_ID', app.id.slice(1)],
    ['TASK_DEPLOY_ID', app.deployId],
    ['TASK_HOST', assignment.hostname],
    ['TASK_RACK_ID', assignment.rack],
    ['INSTANCE_NO', assignment.instance],
  ];
}

/** The definition's own `env` comes last, and so overrides the rest. */
export function environmentOf(app: AppDetails, assignment: Assignment, ports: BoundPort[]): Map<string, string> {
  const variables: Variable[] = [
    ['MESOS_TASK_ID', assignment.taskId],
    ...portVariables(ports.map(({ hostPort }) => hostPort)),
    ...(app.format === 'marathon' ? marathonVariables(app, assignment, ports) : singularityVariables(app, assignment)),
    ...app.env,
  ];
  return new Map(variables.filter(([, value]) => value !== undefined).map(([name, value]) => [name, String(value)]));
}
