// Releases that do not fit together.
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { isOlder, listed } from '../../words.js';

const AGENT_VERSION_MIN = '1.0.0';
const FIRST_TO_REFUSE_OLD_AGENTS = '1.3.0';
const FIRST_TO_READ_JSON_RECORDS = '0.23.0';
const FIRST_TO_WRITE_JSON_RECORDS = '0.24.0';
/** 1.0 came straight after 0.28. */
const RELEASES_BEFORE_1_0 = 29;
/** An agent that lacks one of these is not offered to frameworks that use it. */
const BASIC_AGENT_CAPABILITIES = ['MULTI_ROLE', 'HIERARCHICAL_ROLE', 'RESERVATION_REFINEMENT'];
const UPGRADE_IN_ORDER =
  'Bring them to one version: upgrade the masters first, then the agents, then the libmesos of schedulers and executors.';

function explain(fact: Known<'incompatibility'>, versions: readonly Known<'version'>[]): Omit<Conclusion, 'from'> {
  const { subject, found, needed, host, origin } = fact;
  const own = versions.findLast((each) => each.origin === origin && each.component !== 'master')?.version;
  const master = versions.findLast(({ component }) => component === 'master')?.version;
  const [ownText, masterText] = [own ? ` (${own})` : '', master ? ` (${master})` : ''];
  switch (fact.kind) {
    case 'leaderRecord':
      return {
        summary: `This libmesos${ownText} is too old to read the '${subject}' record that masters from 0.24 on write to ZooKeeper, so it finds no leader.`,
        fix: `Upgrade libmesos here to the master's version${masterText}.`,
      };
    case 'agentVersion':
      return {
        summary: `The master${masterText} ignores the agent${host ? ` at ${host}` : ''}, whose version ${found || 'is unknown and'} is below the minimum of ${needed ?? AGENT_VERSION_MIN}.`,
        fix: `Upgrade the agent to ${needed ?? AGENT_VERSION_MIN} or later.`,
      };
    case 'nativeLibrary':
      return {
        summary: subject
          ? `The program was built against another version of Mesos than it runs with${ownText}, which lacks ${subject}.`
          : `The program was built against Mesos ${needed}, but the libmesos on this host is version ${found}.`,
        fix: `Install the libmesos and the Mesos JAR that it was built against${needed ? ` (${needed})` : ''} and point MESOS_NATIVE_JAVA_LIBRARY at it, or use a build that matches this host's.`,
      };
    case 'masterCapability':
      return {
        summary: `The master${masterText} lacks the capability ${subject}, which an agent or the registry of a newer version needs.`,
        fix: `Upgrade the masters to a version that has ${subject}. To downgrade, first undo whatever uses it.`,
      };
    case 'agentCapability':
      return {
        summary: `An operation needs the capability ${subject}, which the agent${host ? ` ${host}` : ''} lacks.`,
        fix: `Upgrade the agent to the master's version${masterText}, and keep ${subject} in its --agent_features.`,
      };
    case 'httpApi':
      return {
        severity: 'warning',
        summary: `The master${masterText} answers 404 to SUBSCRIBE. Unless it was only just starting, that suggests a version from before the HTTP API of 0.24.`,
        fix: 'Upgrade the master to 1.0.0 or later, or use the scheduler driver.',
      };
    case 'message':
      return {
        severity: 'warning',
        summary: `A message was dropped for lack of a required field (${subject}), which suggests that its sender has another version of Mesos.`,
        fix: UPGRADE_IN_ORDER,
      };
  }
}

function releaseNumber(version: string): number {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major * RELEASES_BEFORE_1_0 + minor;
}

function gapBetween(
  master: string,
  { component, version }: Known<'version'>,
): (Pick<Conclusion, 'severity'> & { why: string }) | undefined {
  const lead = releaseNumber(version) - releaseNumber(master);
  if (component === 'agent' && isOlder(version, AGENT_VERSION_MIN) && !isOlder(master, FIRST_TO_REFUSE_OLD_AGENTS))
    return { why: `It ignores agents older than ${AGENT_VERSION_MIN}.` };
  if (isOlder(version, FIRST_TO_READ_JSON_RECORDS) && !isOlder(master, FIRST_TO_WRITE_JSON_RECORDS))
    return { severity: 'warning', why: "The older one cannot read the master's json.info record in ZooKeeper." };
  if (component !== 'agent') return undefined;
  if (lead > 1) return { severity: 'warning', why: 'An agent may rely on what so old a master lacks.' };
  const isUnsupported = lead < -1 && isOlder(version, AGENT_VERSION_MIN);
  return isUnsupported
    ? { severity: 'warning', why: 'Before 1.0, only neighbouring releases were meant to work together.' }
    : undefined;
}

function* versionGaps(versions: readonly Known<'version'>[]): Generator<Conclusion> {
  // A log that spans an upgrade has two versions of one process.
  const latest = [...new Map(versions.map((each) => [[each.origin, each.component, each.host].join(), each])).values()];
  const master = latest.findLast(({ component }) => component === 'master');
  if (!master) return;
  for (const other of latest.filter(({ component }) => component === 'agent' || component === 'driver')) {
    const gap = gapBetween(master.version, other);
    if (!gap) continue;
    const who = other.component === 'agent' ? 'agent' : "scheduler's libmesos";
    yield {
      severity: gap.severity,
      summary: `The ${who}${other.host ? ` on ${other.host}` : ''} is version ${other.version}, and the master is ${master.version}. ${gap.why}`,
      fix: UPGRADE_IN_ORDER,
      from: [other, master],
      about: `${who} ${other.version}`,
    };
  }
}

function* capabilityGaps(facts: Facts): Generator<Conclusion> {
  const master = facts.of('master').findLast(({ capabilities }) => capabilities !== undefined);
  if (!master?.capabilities) return;
  // A master that lists no capabilities is no newer than an agent that lacks these.
  for (const agent of master.capabilities.length > 0 ? facts.of('agent') : []) {
    const lacking = listed(BASIC_AGENT_CAPABILITIES.filter((name) => agent.capabilities?.includes(name) === false));
    if (!lacking) continue;
    yield {
      severity: 'warning',
      summary: `The agent${agent.hostname ? ` ${agent.hostname}` : ''} lacks ${lacking}, so frameworks and roles that rely on that get no offers from it.`,
      fix: "Upgrade the agent to the master's version.",
      from: [agent, master],
      about: lacking,
    };
  }
  if (master.capabilities.includes('AGENT_UPDATE')) return;
  for (const agent of facts.of('flags').filter(({ flags }) => flags.reconfiguration_policy === 'additive')) {
    yield {
      severity: 'warning',
      summary:
        'An agent has --reconfiguration_policy=additive, but the master lacks AGENT_UPDATE, so the agent will not rejoin once its resources or attributes change.',
      fix: 'Upgrade the masters to 1.5.0 or later first.',
      from: [agent, master],
    };
  }
}

function* skews(facts: Facts): Generator<Conclusion> {
  const versions = facts.of('version');
  for (const fact of facts.of('incompatibility')) yield { ...explain(fact, versions), from: [fact] };
  yield* versionGaps(versions);
  yield* capabilityGaps(facts);
}

export const versionSkew: Rule = {
  code: 'version-skew',
  title: 'Versions or capabilities are too far apart',
  explanation:
    "A libmesos older than 0.23 cannot find a master of 0.24 or later in ZooKeeper, a master of 1.3 or later ignores agents older than 1.0, and a scheduler's JAR needs a libmesos at least as new as itself. Newer features also need a capability on both master and agent. Upgrade masters, then agents, then schedulers.",
  stage: 'connecting',
  explains: ['libmesos-missing', 'scheduler-unreachable'],
  check: skews,
};
