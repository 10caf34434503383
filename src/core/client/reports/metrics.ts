import { AgentEndpoint } from '../agents/agent-endpoint.js';
import type { Operator } from '../operator.js';
import { pick } from '../pick.js';
import { AGENT_NAMING, reportAgents } from './agents.js';

export interface MetricReport {
  readonly name: string;
  readonly value: number;
}

/** Whether `name` holds `pattern`, in which `*` stands for anything. */
function matchesPattern(name: string, pattern: string): boolean {
  let from = 0;
  return pattern.split('*').every((part) => {
    const at = name.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

async function readMaster(operator: Operator): Promise<MetricReport[]> {
  const { metrics = [] } = await operator.read('get_metrics', { get_metrics: {} });
  return metrics.map(({ name, value = 0 }) => ({ name, value }));
}

async function readAgent(operator: Operator, word: string): Promise<MetricReport[]> {
  const agent = pick(word, reportAgents(await operator.read('get_agents')), AGENT_NAMING);
  const snapshot = await new AgentEndpoint(agent, operator.access).getJson<Record<string, number>>('/metrics/snapshot');
  return Object.entries(snapshot ?? {}).map(([name, value]) => ({ name, value }));
}

/** The master's, unless `agent` names an agent. */
export async function reportMetrics(operator: Operator, pattern = '', agent?: string): Promise<MetricReport[]> {
  const metrics = await (agent === undefined ? readMaster(operator) : readAgent(operator, agent));
  return metrics.filter(({ name }) => matchesPattern(name, pattern)).sort((a, b) => (a.name < b.name ? -1 : 1));
}
