import type { Action } from '../../access/actions.js';
import type { Caller } from '../../access/guard.js';
import { authorize, callRequiring, requiring } from '../../net/http/authorization.js';
import type { HttpRequest, Reply } from '../../net/http/exchange.js';
import { OK } from '../../net/http/replies.js';
import { post } from '../../net/http/router.js';
import { messageReply } from '../../net/http/api-calls.js';
import { fromJson } from '../../protocol/json/read.js';
import { JSON_TYPE } from '../../protocol/media-types.js';
import type { MachineID, maintenance, master } from '../../protocol/messages.js';
import type { MasterParts } from '../parts.js';
import { arrayIn } from './bodies.js';
import { type ApiSurface, detailsOf, type OperatorHandler } from './surface.js';

const ok = (done: Promise<void>): Promise<Reply> => done.then(() => OK);

const machinesIn = (request: HttpRequest): MachineID[] =>
  arrayIn(request, 'mesos.v1.MachineID', '[{"hostname": "node1", "ip": "10.0.0.5"}]');

export function maintenanceApi({ machines, withdrawals, context: { guard } }: MasterParts): ApiSurface {
  const change = (action: Action, perform: (call: master.Call) => Promise<void>): OperatorHandler =>
    callRequiring(guard, [action], (call: master.Call) => ok(perform(call)));
  // As in Mesos, one who may not read these is shown no machines.
  const scheduleFor = (caller: Caller): maintenance.Schedule =>
    guard.permitOf(caller).may('get_maintenance_schedules') ? machines.schedule : {};
  const statusFor = (caller: Caller): maintenance.ClusterStatus =>
    guard.permitOf(caller).may('get_maintenance_statuses') ? machines.status() : {};

  function serveSchedule(request: HttpRequest): Reply | Promise<Reply> {
    if (request.method === 'GET') return messageReply(JSON_TYPE, 'mesos.v1.maintenance.Schedule', scheduleFor(request));
    authorize(guard, request, ['update_maintenance_schedules']);
    return ok(machines.setSchedule(fromJson('mesos.v1.maintenance.Schedule', request.body.toString(), 'bounded')));
  }

  return {
    calls: {
      GET_MAINTENANCE_STATUS: (_call, caller) => ({
        type: 'GET_MAINTENANCE_STATUS',
        get_maintenance_status: { status: statusFor(caller) },
      }),
      GET_MAINTENANCE_SCHEDULE: (_call, caller) => ({
        type: 'GET_MAINTENANCE_SCHEDULE',
        get_maintenance_schedule: { schedule: scheduleFor(caller) },
      }),
      UPDATE_MAINTENANCE_SCHEDULE: change('update_maintenance_schedules', (call) =>
        machines.setSchedule(detailsOf(call, 'update_maintenance_schedule').schedule),
      ),
      START_MAINTENANCE: change('start_maintenances', (call) =>
        machines.takeDown(detailsOf(call, 'start_maintenance').machines ?? []),
      ),
      STOP_MAINTENANCE: change('stop_maintenances', (call) =>
        machines.bringUp(detailsOf(call, 'stop_maintenance').machines ?? []),
      ),
      DRAIN_AGENT: change('drain_agents', (call) => withdrawals.drain(detailsOf(call, 'drain_agent'))),
      DEACTIVATE_AGENT: change('deactivate_agents', (call) =>
        withdrawals.deactivate(detailsOf(call, 'deactivate_agent').agent_id.value),
      ),
      REACTIVATE_AGENT: change('reactivate_agents', (call) =>
        withdrawals.reactivate(detailsOf(call, 'reactivate_agent').agent_id.value),
      ),
      MARK_AGENT_GONE: change('mark_agents_gone', (call) =>
        withdrawals.markGone(detailsOf(call, 'mark_agent_gone').agent_id.value),
      ),
    },
    routes: [
      { path: '/maintenance/schedule', methods: ['GET', 'POST'], handle: serveSchedule },
      {
        path: '/maintenance/status',
        methods: ['GET'],
        handle: (request) => messageReply(JSON_TYPE, 'mesos.v1.maintenance.ClusterStatus', statusFor(request)),
      },
      requiring(
        guard,
        ['start_maintenances'],
        post('/machine/down', (request) => ok(machines.takeDown(machinesIn(request)))),
      ),
      requiring(
        guard,
        ['stop_maintenances'],
        post('/machine/up', (request) => ok(machines.bringUp(machinesIn(request)))),
      ),
    ],
  };
}
