import type { Recogniser } from '../recogniser.js';
import { ADMISSION_RECOGNISERS } from './admission.js';
import { AGENT_CHANGE_RECOGNISERS } from './agent-changes.js';
import { APP_PORT_RECOGNISERS } from './app-ports.js';
import { CLUSTER_RECOGNISERS } from './cluster.js';
import { COMPATIBILITY_RECOGNISERS } from './compatibility.js';
import { CONTAINER_RECOGNISERS } from './containers.js';
import { HOST_RECOGNISERS } from './hosts.js';
import { LAUNCH_RECOGNISERS } from './launches.js';
import { LEADERSHIP_RECOGNISERS } from './leadership.js';
import { LIMIT_RECOGNISERS } from './limits.js';
import { MARATHON_RECOGNISERS } from './marathon.js';
import { NETWORK_RECOGNISERS } from './network.js';
import { OFFER_TRAFFIC_RECOGNISERS } from './offer-traffic.js';
import { QUOTA_RECOGNISERS } from './quota.js';
import { REFUSED_ACCEPT_RECOGNISERS } from './refused-accepts.js';
import { SMALL_OFFER_RECOGNISERS } from './small-offers.js';
import { STORE_RECOGNISERS } from './stores.js';
import { TLS_RECOGNISERS } from './tls.js';

export const RECOGNISERS: readonly Recogniser[] = [
  ...CLUSTER_RECOGNISERS,
  ...LAUNCH_RECOGNISERS,
  ...OFFER_TRAFFIC_RECOGNISERS,
  ...QUOTA_RECOGNISERS,
  ...REFUSED_ACCEPT_RECOGNISERS,
  ...SMALL_OFFER_RECOGNISERS,
  ...ADMISSION_RECOGNISERS,
  ...COMPATIBILITY_RECOGNISERS,
  ...LEADERSHIP_RECOGNISERS,
  ...NETWORK_RECOGNISERS,
  ...TLS_RECOGNISERS,
  ...HOST_RECOGNISERS,
  ...STORE_RECOGNISERS,
  ...AGENT_CHANGE_RECOGNISERS,
  ...CONTAINER_RECOGNISERS,
  ...LIMIT_RECOGNISERS,
  ...MARATHON_RECOGNISERS,
  ...APP_PORT_RECOGNISERS,
];
