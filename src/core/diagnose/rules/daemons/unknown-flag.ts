import { nearest } from '../../../flags/nearest.js';
import { isRefused } from '../../../flags/parse-flags.js';
import { flagNameOf, flagNamesOf, type Removal, removalOf, specOf } from '../../daemon-flags.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Daemon } from '../../facts/hosts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { isOlder } from '../../words.js';

type Advice = Pick<Conclusion, 'summary' | 'fix'>;

const OTHER = { master: 'agent', agent: 'master' } as const;

function removed(daemon: Daemon, spelt: string, { release, successor, note = '' }: Removal): Advice {
  return {
    summary: `The ${daemon}'s flag --${spelt} was removed in Mesos ${release}, and an unknown flag stops the ${daemon} from starting.`,
    fix: successor ? `Use --${successor} in place of --${spelt}.` : `Remove --${spelt}. ${note}`.trim(),
  };
}

/** Why `daemon` does not know a flag that it does not have. */
function notItsFlag(daemon: Daemon, spelt: string, isMesosctl: boolean): Advice {
  const { name } = flagNameOf(spelt, isMesosctl);
  const removal = removalOf(daemon, name);
  if (removal) return removed(daemon, spelt, removal);
  const stops = `The ${daemon} has no flag --${spelt}, and will not start with it.`;
  if (flagNamesOf(OTHER[daemon], isMesosctl).includes(name)) {
    const instead = name === 'zk' ? ' An agent finds its master with --master=zk://...' : '';
    return {
      summary: `${stops} It is a flag of the ${OTHER[daemon]}.`,
      fix: `Remove --${spelt} here, and give it to the ${OTHER[daemon]}.${instead}`,
    };
  }
  if (specOf(daemon, name)) return { summary: `${stops} Only mesosctl has it.`, fix: `Remove --${spelt}.` };
  const meant = nearest(name.replaceAll('-', '_'), flagNamesOf(daemon, isMesosctl));
  return {
    summary: stops,
    fix: meant ? `Write --${meant} in place of --${spelt}.` : `Remove --${spelt}; --help lists the flags.`,
  };
}

function rejection({ component, name, isMesosctl = false, helper }: Known<'flagRejected'>): Advice {
  if (helper) {
    return {
      summary: `${helper} does not know the flag --${name}. If an agent ran it, the two are of different releases.`,
      fix: `Remove --${name}; or restart the agent after an upgrade, and point --launcher_dir at the programs of its own release.`,
    };
  }
  // A daemon does not reject a flag of its own, so one that only the agent has was given to a master.
  const daemon =
    component === 'master' || (component !== 'agent' && specOf('agent', name) && !specOf('master', name))
      ? 'master'
      : 'agent';
  const isGuess = component !== 'master' && component !== 'agent';
  const spec = specOf(daemon, name);
  if (spec && flagNamesOf(daemon, isMesosctl).includes(name)) {
    return {
      summary: `The ${isGuess ? 'daemon' : daemon} will not start with --${name}: it is older than that flag, or was built without its feature.`,
      fix:
        spec.alias && spec.alias !== name
          ? `Use its earlier name, --${spec.alias}, or upgrade Mesos.`
          : `Remove --${name}, or upgrade Mesos.`,
    };
  }
  if (!isGuess || removalOf(daemon, name)) return notItsFlag(daemon, name, isMesosctl);
  const owner = specOf(OTHER[daemon], name) && OTHER[daemon];
  const meant = nearest(name.replaceAll('-', '_'), [
    ...flagNamesOf('agent', isMesosctl),
    ...flagNamesOf('master', isMesosctl),
  ]);
  return {
    summary: `The daemon has no flag --${name}, and will not start with it.${owner ? ` Only the ${owner} has it, and only in releases that are new enough.` : ''}`,
    fix: !owner && meant ? `Write --${meant} in place of --${name}.` : `Remove --${name}.`,
  };
}

function* onCommandLine(facts: Facts, line: Known<'commandLine'>): Generator<Conclusion> {
  const { component, isMesosctl, origin } = line;
  const known = new Set(flagNamesOf(component, isMesosctl));
  const version = line.version ?? facts.of('version').findLast((each) => each.origin === origin)?.version;
  for (const { name: spelt, value } of line.given) {
    const { name, isNegated } = flagNameOf(spelt, isMesosctl);
    const removal = isMesosctl ? undefined : removalOf(component, name);
    if (removal && version !== undefined && isOlder(version, removal.release)) continue;
    // An agent that runs containers has got past its flags, so it may well be an old one.
    const severity = removal && facts.of('container').length > 0 ? 'warning' : 'error';
    if (!known.has(name)) yield { ...notItsFlag(component, spelt, isMesosctl), severity, from: [line], about: name };
    else if (isMesosctl && isRefused(specOf(component, name), { text: value ?? String(!isNegated) })) {
      yield {
        summary: `--${spelt} is a flag of Apache Mesos that mesosctl's ${component} does not implement, so it refuses to start with it.`,
        fix: `Remove --${spelt} to start without what it does.`,
        from: [line],
        about: name,
      };
    }
  }
}

function* check(facts: Facts): Generator<Conclusion> {
  const lines = facts.of('commandLine');
  for (const line of lines) yield* onCommandLine(facts, line);
  for (const fact of facts.of('flagRejected')) {
    const line = lines.find(({ given }) => given.some(({ name }) => name === fact.name));
    const { summary, fix } = rejection({ ...fact, component: fact.component ?? line?.component });
    const isOfPackage = !line && !fact.isMesosctl && !fact.helper;
    const where = isOfPackage
      ? ' The packages make a flag of every file in /etc/mesos, /etc/mesos-master and /etc/mesos-slave, so look there too.'
      : '';
    yield { summary, fix: fix + where, from: [fact], about: fact.name };
  }
}

export const unknownFlag: Rule = {
  code: 'unknown-flag',
  title: 'A daemon is given a flag that it does not have',
  explanation:
    'A daemon exits on any flag that it does not know, and buries the error above pages of usage. The flag may be misspelt, belong to the other daemon, have been removed, or be newer than the release. The packages also turn each file in /etc/mesos-slave into a flag, backups included. mesosctl also refuses a flag of Mesos that it does not implement, where ignoring it would change behaviour.',
  stage: 'starting',
  check,
};
