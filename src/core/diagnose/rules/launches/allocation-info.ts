import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { isOlder, listed } from '../../words.js';

const FIRST_WITH_ALLOCATION_INFO = '1.2.0';
const FIX =
  "Upgrade the masters to 1.2.0 or later before the agents, or run an agent that fills the field in: a released 1.2.0 or later, or mesosctl's.";

function* check(facts: Facts): Generator<Conclusion> {
  const versions = facts.of('version');
  const oldMaster = versions.find(
    ({ component, version }) => component === 'master' && isOlder(version, FIRST_WITH_ALLOCATION_INFO),
  );
  const crashes = facts.of('allocationInfoCrash');
  const master = oldMaster
    ? `The master is ${oldMaster.version}, older than 1.2.0`
    : 'The master is most likely older than 1.2.0';
  for (const crash of crashes) {
    const summary = `${master}, so its tasks carry no allocation_info, and this agent cannot run a task without it. Neither the platform nor the app is at fault.`;
    yield { summary, fix: FIX, from: oldMaster ? [crash, oldMaster] : [crash] };
  }
  if (!oldMaster || crashes.length > 0) return;
  const newer = versions.filter(
    ({ component, version }) => component === 'agent' && !isOlder(version, FIRST_WITH_ALLOCATION_INFO),
  );
  const hosts = listed([...new Set(newer.map(({ host, version }) => (host ? `${host} (${version})` : version)))]);
  const risk =
    newer.length > 0 ? `Newer agents have joined it: ${hosts}. Any of them that was built` : 'Any agent that was built';
  // A record of an old cluster that was all of one age is no cause for alarm. One that is running can yet be joined.
  const isRunning = facts.of('listener').some(({ component }) => component === 'master');
  yield {
    severity: newer.length > 0 || isRunning ? 'warning' : 'info',
    summary: `${master}, so its tasks carry no allocation_info. ${risk} from the source of early 2017, before the fix in 1.2.0, will abort on its first task.`,
    fix: FIX,
    from: [oldMaster, ...newer],
  };
}

export const missingAllocationInfo: Rule = {
  code: 'missing-allocation-info',
  title: 'An agent aborts on tasks from a master older than 1.2.0',
  explanation:
    "Since 1.2.0 every resource of a task names the role that it was allocated to. An older master leaves that out. Released agents fill it in, but one built while 1.2.0 was being written dies with 'Check failed: resource.has_allocation_info()' on its first task, which looks like a fault of the task or of the platform. Upgrade masters before agents.",
  stage: 'launching',
  explains: ['version-skew'],
  check,
};
