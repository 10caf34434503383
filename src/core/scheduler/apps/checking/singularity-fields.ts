// Every field of Singularity's request and deploy.
import { badValue } from '../../../flags/bad-value.js';
import { AGENT_PLACEMENTS, REQUEST_TYPES } from '../singularity-details.js';
import * as common from './common-fields.js';
import type { Format } from './misplaced.js';
import {
  amount,
  boolean,
  count,
  each,
  ignored,
  list,
  map,
  name,
  object,
  refused,
  reported,
  text,
  word,
} from './shapes.js';

const { port, seconds, someSeconds } = common;
const PORTS_MAX = 1000;

const noBalancer = ignored('There is no load balancer. One can read /v2/tasks.');
const noMail = ignored('No mail is sent.');
const noSteps = ignored('Every new instance starts at once, and the old ones stop when all are ready.');

const request = object({
  id: common.plainName,
  requestType: word(Object.keys(REQUEST_TYPES)),
  daemon: boolean,
  instances: common.instances,
  schedule: name(),
  quartzSchedule: name(),
  scheduleType: word(['CRON', 'QUARTZ'], { RFC5545: "Write the schedule in cron's or Quartz's syntax." }),
  scheduleTimeZone: common.timeZone,
  numRetriesOnFailure: common.retries,
  taskExecutionTimeLimitMillis: count({ least: 10, most: common.SECONDS_MAX * 1000 }),
  taskPriorityLevel: common.priority,
  requiredRole: common.role,
  skipHealthchecks: boolean,
  rackSensitive: boolean,
  rackAffinity: list(name()),
  ...each(['agentPlacement', 'slavePlacement'], word(Object.keys(AGENT_PLACEMENTS))),
  ...each(['requiredAgentAttributes', 'requiredSlaveAttributes'], map(name())),
  ...each(['allowedAgentAttributes', 'allowedSlaveAttributes'], ignored('No attribute keeps tasks off an agent.')),
  ...each(['agentAttributeMinimums', 'slaveAttributeMinimums'], ignored("Use 'rackSensitive' to spread instances.")),
  ...each(['owners', 'emailConfigurationOverrides', 'scheduledExpectedRuntimeMillis'], noMail),
  ...each(['taskLogErrorRegex', 'taskLogErrorRegexCaseSensitive'], noMail),
  ...each(
    ['group', 'readWriteGroups', 'readOnlyGroups', 'actionPermissions'],
    ignored('Requests have no permissions.'),
  ),
  ...each(['bounceAfterScale', 'allowBounceToSameHost'], ignored("A bounce is 'mesosctl app restart'.")),
  ...each(['maxScale', 'largeScaleDownAcknowledged'], ignored('Any number of instances may be asked for.')),
  ...each(['hideEvenNumberAcrossRacksHint', 'dataCenter'], reported),
  loadBalanced: noBalancer,
  maxTasksPerOffer: ignored("The master's --max_tasks_per_offer holds for every app."),
  killOldNonLongRunningTasksAfterMillis: ignored('A run of an old version is left to finish.'),
  waitAtLeastMillisAfterTaskFinishesForReschedule: ignored('Only failures delay a launch.'),
});

const resources = object({
  cpus: amount(),
  memoryMb: amount(),
  diskMb: amount(),
  numPorts: count({ most: PORTS_MAX }),
});
const portType = word(['LITERAL', 'FROM_OFFER']);
const scheme = word(['HTTP', 'HTTPS']);

const volumePath = name((path) => {
  if (path.includes('${')) throw badValue('Placeholders in paths are not supported.', 'Write the path out.');
});

const containerInfo = object({
  type: common.containerType,
  docker: object({
    ...common.DOCKER_FIELDS,
    network: word(['HOST', 'BRIDGE', 'NONE']),
    portMappings: list(
      object(
        {
          containerPortType: portType,
          containerPort: port,
          hostPortType: portType,
          hostPort: port,
          protocol: word(['tcp', 'udp']),
        },
        ['containerPort', 'hostPort'],
      ),
    ),
    dockerParameters: common.pairs,
    parameters: map(text),
  }),
  volumes: list(
    object(
      {
        containerPath: volumePath,
        hostPath: volumePath,
        mode: common.volumeMode,
        source: refused('External volumes are not supported.', "Give a 'hostPath'."),
      },
      ['containerPath'],
    ),
  ),
  mesos: refused('Images in Mesos containers are not supported.', "Use 'docker'."),
  networkInfos: common.ipPerTask,
});

const healthcheck = object(
  {
    uri: name(),
    portIndex: count(),
    portNumber: port,
    protocol: scheme,
    startupDelaySeconds: seconds,
    startupTimeoutSeconds: seconds,
    intervalSeconds: someSeconds,
    responseTimeoutSeconds: seconds,
    maxRetries: common.retries,
    startupIntervalSeconds: ignored("'intervalSeconds' holds from the start."),
    method: ignored('A check is a GET.', 'GET'),
    failureStatusCodes: ignored('A check fails on any status but 200 to 399.'),
    healthcheckResultFilePath: ignored('Only the URI is checked.'),
  },
  ['uri'],
);

const BALANCER_SETTINGS = [
  'Groups',
  'PortIndex',
  'Options',
  'Domains',
  'AdditionalRoutes',
  'Template',
  'ServiceIdOverride',
  'UpstreamGroup',
];

const deploy = object({
  requestId: common.plainName,
  id: name(),
  command: text,
  arguments: list(text),
  shell: boolean,
  user: name(),
  env: map(text),
  labels: map(text),
  mesosLabels: common.pairs,
  uris: common.fetched,
  resources,
  containerInfo,
  customExecutorCmd: name(),
  customExecutorSource: name(),
  customExecutorUser: name(),
  customExecutorResources: object({ ...resources.fields, numPorts: ignored("Ports are the task's.", 0) }),
  healthcheck,
  healthcheckUri: name(),
  healthcheckPortIndex: count(),
  ...each(['healthcheckProtocol', 'healthCheckProtocol'], scheme),
  healthcheckIntervalSeconds: someSeconds,
  healthcheckTimeoutSeconds: seconds,
  healthcheckMaxRetries: common.retries,
  healthcheckMaxTotalTimeoutSeconds: ignored("Use 'deployHealthTimeoutSeconds'."),
  skipHealthchecksOnDeploy: boolean,
  deployHealthTimeoutSeconds: someSeconds,
  considerHealthyAfterRunningForSeconds: seconds,
  customExecutorId: ignored("An executor has its task's id."),
  executorData: refused("Singularity's own executor is not supported.", "Use 'command' and 'uris'."),
  taskEnv: refused('An environment for each instance is not supported.', 'Choose by INSTANCE_NO in the command.'),
  ...each(['taskLabels', 'mesosTaskLabels'], ignored('Every instance has the same labels.')),
  ...each(['serviceBasePath', ...BALANCER_SETTINGS.map((setting) => `loadBalancer${setting}`)], noBalancer),
  ...each(
    ['deployInstanceCountPerStep', 'deployStepWaitTimeMs', 'autoAdvanceDeploySteps', 'canaryDeploySettings'],
    noSteps,
  ),
  maxTaskRetries: ignored('The scheduler decides when a deploy has failed.', 0),
  ...each(['runImmediately', 'expectedRunNowArguments'], ignored("Use 'mesosctl app run'.")),
  s3UploaderAdditionalFiles: ignored('Nothing is uploaded.'),
  ...each(['version', 'timestamp', 'metadata'], reported),
});

const REPORTED = ['$schema', 'state', 'requestDeployState', 'pendingDeployState', 'taskIds', 'lastHistory', 'message'];

export const SINGULARITY_PAIR: Format = {
  shape: object({
    request,
    deploy,
    updatedRequest: { ...request, isUnused: true },
    ...each(['activeDeploy', 'pendingDeploy'], { ...deploy, isUnused: true }),
    unpauseOnSuccessfulDeploy: ignored('A deploy does not end a pause.'),
    ...each(REPORTED, reported),
    ...each(
      ['Bounce', 'Pause', 'Scale', 'SkipHealthchecks', 'Priority'].map((action) => `expiring${action}`),
      reported,
    ),
  }),
  synonyms: {
    cmd: 'deploy.command',
    args: 'deploy.arguments',
    mem: 'deploy.resources.memoryMb',
    memory: 'deploy.resources.memoryMb',
    disk: 'deploy.resources.diskMb',
    ports: 'deploy.resources.numPorts',
    container: 'deploy.containerInfo',
    healthChecks: 'deploy.healthcheck',
    path: 'deploy.healthcheck.uri',
    timeZone: 'request.scheduleTimeZone',
    retries: 'request.numRetriesOnFailure',
    priority: 'request.taskPriorityLevel',
    role: 'request.requiredRole',
  },
};
