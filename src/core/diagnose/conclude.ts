// Runs the rules, folds their repeats, masks secrets and puts the findings in order.
import { groupBy } from '../runtime/collections.js';
import type { Facts } from './facts/facts.js';
import { type Conclusion, type Finding, type Rule, type Severity, STAGES } from './finding.js';
import { maskSecrets } from './secrets.js';

const SEVERITIES: readonly Severity[] = ['error', 'warning', 'info'];
const EVIDENCE_LINES_MAX = 6;
/** A rule's further findings are folded into its last one. */
const FINDINGS_PER_RULE_MAX = 10;

function fold(code: string, conclusions: readonly Conclusion[]): Finding[] {
  const evidence = [...new Set(conclusions.flatMap(({ from }) => from.flatMap((fact) => fact.evidence)))];
  const count = conclusions.reduce((sum, { from }) => sum + (from[0]?.count ?? 1), 0);
  return conclusions.slice(0, 1).map(({ severity = 'error', summary, fix }) => ({
    code,
    severity,
    summary: maskSecrets(summary),
    evidence: evidence.slice(0, EVIDENCE_LINES_MAX).map(maskSecrets),
    fix: maskSecrets(fix),
    count,
  }));
}

function findingsOf(rule: Rule, facts: Facts): Finding[] {
  const rank = ({ severity = 'error' }: Conclusion): number => SEVERITIES.indexOf(severity);
  const conclusions = [...rule.check(facts)].sort((a, b) => rank(a) - rank(b));
  const groups = [...groupBy(conclusions, ({ about, summary }) => about ?? summary).values()];
  const shown = [...groups.slice(0, FINDINGS_PER_RULE_MAX - 1), groups.slice(FINDINGS_PER_RULE_MAX - 1).flat()];
  return shown.flatMap((group) => fold(rule.code, group));
}

/** The root cause comes first: the gravest, then one that nothing else found explains, then the earliest stage. */
export function conclude(facts: Facts, rules: readonly Rule[]): Finding[] {
  const found = rules.flatMap((rule) => findingsOf(rule, facts).map((finding) => ({ rule, finding })));
  const explained = new Set(
    found.flatMap(({ rule, finding }) => (finding.severity === 'info' ? [] : (rule.explains ?? []))),
  );
  const order = ({ rule, finding }: (typeof found)[number]): number[] => [
    SEVERITIES.indexOf(finding.severity),
    Number(explained.has(rule.code)),
    STAGES.indexOf(rule.stage),
  ];
  const compare = (a: number[], b: number[]): number =>
    a.map((each, index) => each - (b[index] ?? 0)).find(Boolean) ?? 0;
  return found.sort((a, b) => compare(order(a), order(b))).map(({ finding }) => finding);
}
