// /state-summary: agents and frameworks with their tasks counted, not listed.
import type { Permit } from '../../access/guard.js';
import type { TaskState } from '../../protocol/messages.js';
import { TASK_STATES } from '../../protocol/task-states.js';
import { ensure } from '../../runtime/collections.js';
import { inBatches, lazyList, type Piece, WORKING } from '../../runtime/slices.js';
import type { MasterContext } from '../context.js';
import { Counts } from '../model/framework-counts.js';
import { allTasksOf, snapshotOfAgent, snapshotOfFramework } from '../model/snapshots.js';
import { frameworksSeen } from '../model/visibility.js';
import { type Document, jsonPieces } from './json-document.js';
import { frameworkList, TASKS_VISITED_AT_ONCE } from './lazy-lists.js';
import { agentJson, frameworkJson } from './legacy-views.js';

// prettier-ignore
const FRAMEWORK_KEYS = [
  'id', 'name', 'pid', 'used_resources', 'offered_resources', 'capabilities', 'hostname', 'webui_url', 'active',
  'connected', 'recovered',
];

/** The tasks of one agent or framework, and the frameworks or agents that they belong to. */
class Summary {
  readonly #states = new Counts<TaskState>();
  readonly #partners = new Set<string>();

  add(state: TaskState, partner: string): void {
    this.#states.add(state);
    this.#partners.add(partner);
  }

  addTo(json: Record<string, unknown>, partnersKey: string): Document {
    for (const state of TASK_STATES) json[state] = this.#states.of(state);
    json[partnersKey] = [...this.#partners];
    return json;
  }
}

export function stateSummary({ info, flags, cluster }: MasterContext, permit: Permit): Iterable<Piece> {
  const agents = [...cluster.agents.values()].map(snapshotOfAgent);
  const frameworks = frameworksSeen(permit, cluster.frameworks.values()).map(snapshotOfFramework);
  const [byAgent, byFramework] = [new Map<string, Summary>(), new Map<string, Summary>()];
  const onAgent = (id: string): Summary => ensure(byAgent, id, () => new Summary());
  const ofFramework = (id: string): Summary => ensure(byFramework, id, () => new Summary());

  function* pieces(): Generator<Piece> {
    for (const framework of frameworks) {
      const summary = ofFramework(framework.id);
      for (const batch of inBatches(allTasksOf(framework), TASKS_VISITED_AT_ONCE)) {
        for (const { record } of batch) {
          summary.add(record.state, record.agent_id.value);
          onAgent(record.agent_id.value).add(record.state, framework.id);
        }
        yield WORKING;
      }
    }
    yield* jsonPieces({
      hostname: info.hostname,
      cluster: flags.cluster,
      slaves: lazyList(agents, (agent) => onAgent(agent.id).addTo(agentJson(agent, permit), 'framework_ids')),
      frameworks: frameworkList(frameworks, (framework, used) => {
        const full = frameworkJson(framework, used, permit);
        return ofFramework(framework.id).addTo(
          Object.fromEntries(FRAMEWORK_KEYS.map((key) => [key, full[key]])),
          'slave_ids',
        );
      }),
    });
  }
  return pieces();
}
