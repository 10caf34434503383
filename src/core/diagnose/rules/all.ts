import type { Rule } from '../finding.js';
import { constraintBlocksDeploy } from './apps/constraints.js';
import { healthCheckWrongPort } from './apps/health-checks.js';
import { duplicateHostPort, hostPortNotOffered } from './apps/host-ports.js';
import { roleMismatch } from './apps/role-mismatch.js';
import { appStatus, crashLoop, deployFailed } from './apps/standing.js';
import { specVerdict } from './apps/verdicts.js';
import { hostnameUnresolvable, masterAddressMismatch } from './connections/addresses.js';
import { schedulerUnreachable } from './connections/call-backs.js';
import { authenticationRefused, authorizationDenied, credentialsMissing } from './connections/credentials.js';
import { boundToLoopback } from './connections/loopback.js';
import { frameworkIdConflict, frameworkRemoved, roleNotWhitelisted } from './connections/subscriptions.js';
import { tlsFailed } from './connections/tls.js';
import { containerizerNotEnabled, executorRegistrationTimeout, unknownUser } from './containers/container-starts.js';
import { fetchFailed, imagePullFailed } from './containers/downloads.js';
import { diskFull, oomKilled } from './containers/limits.js';
import { cgroupsUnavailable, dockerCliMissing, incompatibleAgentInfo } from './daemons/agent-starts.js';
import { agentDisconnected, clockSkew, noLeader } from './daemons/daemon-health.js';
import { storeDamaged } from './daemons/damaged-store.js';
import { isolationNotEnforced } from './daemons/isolation.js';
import { libmesosMissing } from './daemons/libmesos.js';
import { openToNetwork } from './daemons/open-to-network.js';
import { quorumMisconfigured } from './daemons/quorum.js';
import { resourceNameTypo } from './daemons/resource-name-typo.js';
import { unknownFlag } from './daemons/unknown-flag.js';
import { versionSkew } from './daemons/version-skew.js';
import { zooKeeperSessionLost } from './daemons/zookeeper-session.js';
import { missingAllocationInfo } from './launches/allocation-info.js';
import { portRangeConflict } from './launches/port-range-conflict.js';
import { duplicateTaskId, executorInfoMismatch, offerExpired, offersSpanAgents } from './launches/refused-accepts.js';
import { insufficientResources, taskResourcesWrongRole } from './launches/shortfalls.js';
import { taskDoesNotFit, taskStatus } from './launches/task-standing.js';
import { gpuCapabilityMissing } from './offers/gpu-capability.js';
import { offerHoarding } from './offers/offer-hoarding.js';
import { offerStarvation } from './offers/offer-starvation.js';
import { quotaHeadroom } from './offers/quota-headroom.js';
import { offersWithheld } from './offers/withheld-offers.js';

/** The catalogue. Among findings that are otherwise equal, this is the order. */
export const RULES: readonly Rule[] = [
  missingAllocationInfo,
  taskResourcesWrongRole,
  portRangeConflict,
  insufficientResources,
  noLeader,
  agentDisconnected,
  offersWithheld,
  taskDoesNotFit,
  clockSkew,
  isolationNotEnforced,
  openToNetwork,
  gpuCapabilityMissing,
  offerHoarding,
  offerStarvation,
  quotaHeadroom,
  duplicateTaskId,
  executorInfoMismatch,
  offerExpired,
  offersSpanAgents,
  libmesosMissing,
  versionSkew,
  hostnameUnresolvable,
  masterAddressMismatch,
  tlsFailed,
  authenticationRefused,
  authorizationDenied,
  credentialsMissing,
  frameworkIdConflict,
  frameworkRemoved,
  roleNotWhitelisted,
  boundToLoopback,
  schedulerUnreachable,
  quorumMisconfigured,
  zooKeeperSessionLost,
  cgroupsUnavailable,
  dockerCliMissing,
  incompatibleAgentInfo,
  storeDamaged,
  unknownFlag,
  resourceNameTypo,
  diskFull,
  containerizerNotEnabled,
  unknownUser,
  fetchFailed,
  imagePullFailed,
  oomKilled,
  executorRegistrationTimeout,
  duplicateHostPort,
  hostPortNotOffered,
  roleMismatch,
  constraintBlocksDeploy,
  healthCheckWrongPort,
  // It only says how a task ended, so any cause comes first.
  taskStatus,
  specVerdict,
  crashLoop,
  deployFailed,
  appStatus,
];
