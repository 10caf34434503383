// Memory and disk that ran out.
import { groupBy } from '../../../runtime/collections.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { agentFlag } from '../lookups.js';
import { idStemOf, containerName, type Incident, incidentsOf } from './incidents.js';

const NEARLY_FULL_PERCENT = 95;
const FULL_PERCENT = 99.9;
const FREE_SPACE =
  'Free space there (df -h and df -i show which ran out; old sandboxes, logs and Docker images are the usual cause). Then lower --gc_delay or raise --gc_disk_headroom, and cap what tasks write with --enforce_container_disk_quota.';
const RAISE_MEM =
  "Raise the task's mem, or make it use less. A JVM needs room beyond its heap (for Spark, spark.mesos.executor.memoryOverhead).";

function explainKill(incident: Incident<Known<'outOfMemory'>>): Omit<Conclusion, 'from'> {
  const { taskId, containerId, limit, used, process, isOfHost } = incident;
  const details = [taskId && containerId && `container ${containerId}`, process && `process ${process}`].filter(
    Boolean,
  );
  const who = `${containerName(incident)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
  if (isOfHost) {
    return {
      summary: `The whole machine ran out of memory, and the kernel killed ${process ?? 'a process'}${containerId ? ` in container ${containerId}` : ''}${taskId ? ` of task '${taskId}'` : ''}.`,
      fix: "Hold tasks to their mem with --isolation=cgroups/cpu,cgroups/mem, and offer less mem in the agent's --resources, so that the system keeps some.",
    };
  }
  const usage = used && used !== limit ? `, having used ${used}` : '';
  return {
    summary: `${who} reached its memory limit${limit ? ` of ${limit}` : ''} and was killed${usage}.`,
    fix: RAISE_MEM,
  };
}

function* kills(facts: Facts): Generator<Conclusion> {
  const all = facts.of('outOfMemory');
  const certain = incidentsOf(
    facts,
    all.filter(({ isSuspected }) => !isSuspected),
    'process',
  );
  for (const incident of certain) yield { ...explainKill(incident), from: incident.from, about: idStemOf(incident) };
  if (certain.length > 0) return;
  for (const incident of incidentsOf(facts, all)) {
    yield {
      severity: 'warning',
      summary: `${containerName(incident)} failed by SIGKILL (exit status 137), which suggests that it ran out of memory.`,
      fix: `Look for 'out of memory' in dmesg on its agent. If it is there: ${RAISE_MEM}`,
      from: incident.from,
      about: idStemOf(incident),
    };
  }
}

function* failedWrites(facts: Facts): Generator<Conclusion> {
  const [fullest] = facts.of('diskUsage').sort((a, b) => b.percent - a.percent);
  for (const fact of facts.of('noSpace')) {
    const path = fact.path ?? agentFlag(facts, 'work_dir');
    const what = fact.taskId ? `Task '${fact.taskId}'` : fact.component ? `The ${fact.component}` : 'A process';
    yield {
      summary: `${what} could not write${path ? ` to ${path}` : ''} because the disk is full: ${fact.error}.${fullest ? ` Its usage reached ${fullest.percent.toFixed(2)}%.` : ''}`,
      fix:
        fact.component === 'master'
          ? "Free space on the disks of the master's --work_dir and --log_dir, and rotate its logs."
          : FREE_SPACE,
      from: fullest ? [fact, fullest] : [fact],
      about: fact.origin,
    };
  }
}

function* nearlyFull(facts: Facts): Generator<Conclusion> {
  const failed = new Set(facts.of('noSpace').map(({ origin }) => origin));
  const high = facts
    .of('diskUsage')
    .filter(({ percent, origin }) => percent >= NEARLY_FULL_PERCENT && !failed.has(origin));
  for (const readings of groupBy(high, ({ host, path, origin }) => `${host ?? origin} ${path}`).values()) {
    const fullest = readings.reduce((a, b) => (b.percent > a.percent ? b : a));
    const { percent, host, path = 'the work directory', freeMegabytes, of } = fullest;
    const left = freeMegabytes === undefined ? '' : `, with ${Math.round(freeMegabytes)}MB free`;
    yield {
      severity: percent >= FULL_PERCENT ? 'error' : 'warning',
      summary: `The disk of ${path}${host ? ` on ${host}` : ''} has used ${percent.toFixed(2)}% of its ${of ?? 'space'}${left}. With none left, tasks and checkpoints fail with 'No space left on device'.`,
      fix: FREE_SPACE,
      from: [fullest],
    };
  }
}

function* fullDisks(facts: Facts): Generator<Conclusion> {
  yield* failedWrites(facts);
  for (const incident of incidentsOf(facts, facts.of('diskLimit'))) {
    const { limit, used } = incident;
    yield {
      summary: `${containerName(incident)} was killed for writing ${used ? `${used}, ` : ''}more than its disk quota${limit ? ` of ${limit}` : ''}.`,
      fix: "Raise the task's disk, or make it write less: its stdout and stderr count too.",
      from: incident.from,
      about: `quota ${idStemOf(incident)}`,
    };
  }
  yield* nearlyFull(facts);
}

export const oomKilled: Rule = {
  code: 'oom-killed',
  title: 'A task is killed for using too much memory',
  explanation:
    "A task's mem is a hard limit under cgroups or Docker, and it counts every process of the container. The kernel kills without warning, so the task's own log just stops, and the scheduler may see only exit status 137. The agent's log and dmesg have the figures. Raise mem, or make the task use less.",
  stage: 'running',
  explains: ['executor-registration-timeout'],
  check: kills,
};

export const diskFull: Rule = {
  code: 'disk-full',
  title: "A daemon's disk, or a task's share of it, is full",
  explanation:
    "Sandboxes, checkpoints and often images share one disk. The agent removes only the sandboxes of tasks that have ended, so a running task can fill it. Downloads then fail, and Mesos's agent aborts at its next checkpoint. Free space, then collect sandboxes sooner and limit what tasks write.",
  stage: 'launching',
  explains: ['fetch-failed', 'image-pull-failed', 'executor-registration-timeout', 'quorum-misconfigured'],
  check: fullDisks,
};
