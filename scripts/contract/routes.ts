// The routes and operator calls that real daemons serve, which are started on loopback for a moment to find out.
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DaemonKind } from '../../src/core/daemon/detached-records.js';
import { planDaemon } from '../../src/core/daemon/plan.js';
import { localAddressOf, type RunningAgent, type RunningDaemon } from '../../src/core/daemon/running-daemon.js';
import { ALL_METHODS, type Route, Router, type UpgradeRoute } from '../../src/core/net/http/router.js';
import { schemasJson } from '../../src/core/protocol/generated/schemas.js';
import type { Schemas } from '../../src/core/protocol/schema.js';
import { silentLogger } from '../../src/core/runtime/logger.js';
import { marathonApi } from '../../src/core/scheduler/builtin/api/marathon/marathon-api.js';
import { ownApi } from '../../src/core/scheduler/builtin/api/own-api.js';
import { add, type Contract } from './contract-file.js';

const NOT_IMPLEMENTED = 501;

/** `/apps/{id}`, for `^\/apps\/(?<id>.+)$`. */
function templateOf({ source }: RegExp): string {
  return source.replaceAll(/\(\?<(\w+)>[^)]*\)/g, '{$1}').replaceAll(/[\\^$]/g, '');
}

/** The scheduler takes everything under a prefix, and routes it by itself. */
function entriesOf({ path, methods }: Route): string[] {
  const api = [ownApi, marathonApi].find(({ prefix }) => prefix === path);
  if (api) return api.endpoints.map((endpoint) => `${path}${templateOf(endpoint.path)} ${endpoint.method}`);
  // The only other routes that take any method are those that explain that a route of Mesos is absent.
  return methods === ALL_METHODS ? [] : methods.map((method) => `${path} ${method}`);
}

/** A router keeps its routes to itself, so they are noted as they are added. */
async function notingRoutes<T>(note: (entries: string[]) => void, work: () => Promise<T>): Promise<T> {
  const originals = Object.getOwnPropertyDescriptors(Router.prototype);
  Router.prototype.add = function (this: Router, ...routes: readonly Route[]): void {
    note(routes.flatMap(entriesOf));
    originals.add.value?.apply(this, [...routes]);
  };
  Router.prototype.addUpgrade = function (this: Router, route: UpgradeRoute): void {
    note([`${route.path} upgrades to ${route.protocol}`]);
    originals.addUpgrade.value?.call(this, route);
  };
  try {
    return await work();
  } finally {
    Object.defineProperties(Router.prototype, originals);
  }
}

/** A call with no details changes nothing: it is answered, or refused for lacking them. */
function statusOfCall(address: string, type: string): Promise<number | undefined> {
  const options = { method: 'POST', agent: false, headers: { 'Content-Type': 'application/json' } };
  return new Promise((resolve, reject) => {
    request(`http://${address}/api/v1`, options, (response) => resolve(response.destroy().statusCode))
      .on('error', reject)
      .end(JSON.stringify({ type }));
  });
}

async function callsOf(kind: DaemonKind, address: string): Promise<string[]> {
  const { enums } = JSON.parse(schemasJson) as Schemas;
  const types = Object.keys(enums[`mesos.v1.${kind}.Call.Type`] ?? {}).filter((type) => type !== 'UNKNOWN');
  const statuses = await Promise.all(types.map((type) => statusOfCall(address, type)));
  return types.filter((_, index) => statuses[index] !== NOT_IMPLEMENTED);
}

export async function routeContract(): Promise<Contract> {
  const contract: Contract = new Map();
  const directory = mkdtempSync(join(tmpdir(), 'mesosctl-contract-'));
  const daemons: (RunningDaemon | RunningAgent)[] = [];

  async function start(kind: DaemonKind, ...flags: string[]): Promise<string> {
    const common = ['--port=0', '--hostname=localhost', `--work_dir=${join(directory, String(daemons.length))}`];
    const daemon = await notingRoutes(
      (entries) => add(contract, `routes of the ${kind}`, entries),
      () => planDaemon(kind, [...common, ...flags], {}).start(silentLogger),
    );
    daemons.push(daemon);
    return localAddressOf(daemon);
  }

  try {
    const master = await start('master');
    const agent = await start('agent', `--master=${master}`);
    await start('scheduler', `--master=${master}`);
    await start('master', '--secure');
    add(contract, 'operator calls of the master', await callsOf('master', master));
    add(contract, 'operator calls of the agent', await callsOf('agent', agent));
    return contract;
  } finally {
    for (const daemon of daemons.toReversed()) await ('leave' in daemon ? daemon.leave() : daemon.stop());
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
