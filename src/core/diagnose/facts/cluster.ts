// What a cluster is made of. A log gives a few fields of these, and a `/state` or a live master nearly all.
import type { Attribute } from '../../protocol/messages.js';
import type { Amounts } from '../../resources/amounts.js';
import type { Resources } from '../../resources/resources.js';

export type Component = 'master' | 'agent' | 'driver';

export interface ClusterFacts {
  /** The Mesos version that something reports. */
  version: { component?: Component; version: string; host?: string };
  /** By name, without dashes. A switch that was given bare is 'true'. */
  flags: { component?: Component; flags: Readonly<Record<string, string>>; host?: string };
  /** The master whose state was read. `leader` is the pid of the one that it follows. */
  master: {
    id?: string;
    hostname?: string;
    ip?: string;
    port?: number;
    version?: string;
    leader?: string;
    capabilities?: readonly string[];
  };
  agent: {
    id?: string;
    hostname?: string;
    ip?: string;
    port?: number;
    /** With reservations, where they are known. */
    total?: Resources;
    attributes?: readonly Attribute[];
    version?: string;
    capabilities?: readonly string[];
    region?: string;
    zone?: string;
    /** False for one that is disconnected, deactivated or draining. */
    isActive?: boolean;
    /** A `/state` gives these, and those of tasks and offers, without their reservations. */
    used?: Resources;
    offered?: Resources;
  };
  /** An open offer. `age` is in milliseconds, where that is known. */
  offer: { id: string; frameworkId: string; agentId: string; resources: Resources; role?: string; age?: number };
  /** A task that has not ended. */
  task: { id: string; frameworkId: string; agentId: string; resources: Resources; name?: string; state?: string };
  /** A task that has, with what its last status says. */
  endedTask: { id: string; frameworkId: string; agentId: string; state: string; reason?: string; message?: string };
  framework: {
    id: string;
    name: string;
    roles?: readonly string[];
    /** Such as `GPU_RESOURCES`. */
    capabilities?: readonly string[];
    isActive?: boolean;
    isConnected?: boolean;
    /** It was torn down, or outlasted its failover timeout. */
    isCompleted?: boolean;
    user?: string;
    principal?: string;
    /** Those of its driver. One that uses HTTP has none. */
    ip?: string;
    port?: number;
    used?: Resources;
    offered?: Resources;
  };
  /** Plain amounts, with no reservations. Of several for one role, the last seen holds. */
  quota: { role: string; guarantees: Resources; limits?: Amounts; consumed?: Resources };
}
