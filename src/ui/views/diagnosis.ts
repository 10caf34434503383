import type { Diagnosis } from '../../core/diagnose/diagnosis.js';
import type { Finding, Rule, Severity } from '../../core/diagnose/finding.js';
import { printable } from '../../core/flags/printable.js';
import type { Listing } from '../presenter.js';
import { type Colour, type Output, paint, wrap } from '../terminal.js';

export const SEVERITY_COLOURS: Readonly<Record<Severity, Colour>> = { error: 'red', warning: 'yellow', info: 'dim' };
const TEXT_COLUMNS_MAX = 110;

export const CATALOGUE_COLUMNS: Listing<Pick<Rule, 'code' | 'title'>>['columns'] = [
  { header: 'CODE', value: (rule) => rule.code },
  { header: 'CAUSE', value: (rule) => rule.title, whenNarrow: 'cut' },
];

/** Only a terminal gets its lines broken. */
export function paragraph(output: Output, text: string, indent = ''): string {
  const width = output.isTTY ? Math.min(output.columns || 80, TEXT_COLUMNS_MAX) - indent.length : Infinity;
  return wrap(printable(text), width)
    .map((line) => indent + line)
    .join('\n');
}

function findingText(output: Output, { code, severity, summary, evidence, fix, count }: Finding): string {
  const heading = `${paint(output, SEVERITY_COLOURS[severity], severity)} ${paint(output, 'bold', code)}${count > 1 ? ` (seen ${count} times)` : ''}`;
  const quoted = evidence.map((line) => paint(output, 'dim', paragraph(output, line, '    | ')));
  return [heading, paragraph(output, summary, '  '), paragraph(output, `Fix: ${fix}`, '  '), ...quoted].join('\n');
}

export function diagnosisText(output: Output, { findings, read, unexplained }: Diagnosis): string {
  const blocks = findings.map((finding) => findingText(output, finding));
  if (findings.every(({ severity }) => severity === 'info')) {
    const verdict = unexplained.length > 0 ? 'No known cause was found' : 'Nothing wrong was found';
    blocks.push(paragraph(output, `${verdict} in ${read.map(({ name, what }) => `${name} (${what})`).join(', ')}.`));
    if (unexplained.length > 0)
      blocks.push(
        ['These errors are unexplained:', ...unexplained.map((line) => paragraph(output, line, '  | '))].join('\n'),
      );
  }
  return blocks.join('\n\n');
}
