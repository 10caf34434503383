// Daemons that are services of a compose file.
import { containerInvocation, type Invocation } from './invocation.js';
import { assignment, wordsOf } from './words.js';

const SERVICE_KEY = /^ +(?:image|build): /m;

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

function commandOf(value: unknown): string[] {
  if (typeof value === 'string') return wordsOf(value.replaceAll(/\\?\n/g, ' '));
  return entriesOf(value).map(([, word]) => String(word));
}

function variablesOf(environment: unknown): Map<string, string> {
  const pairs = entriesOf(environment).map(([key, value]): [string, string] =>
    Array.isArray(environment) ? assignment(String(value)) : [key, String(value)],
  );
  return new Map(pairs);
}

function servicesIn(file: unknown): Invocation[] {
  const top = new Map(entriesOf(file));
  return entriesOf(top.get('services') ?? file).flatMap(([, service]) => {
    const { image, entrypoint, command, environment } = Object.fromEntries(entriesOf(service));
    const words = [...commandOf(entrypoint), ...commandOf(command)];
    return containerInvocation(typeof image === 'string' ? image : '', words, variablesOf(environment)) ?? [];
  });
}

/** The file may be the whole text, or a fenced block of a post. */
export async function composeInvocations(text: string): Promise<Invocation[]> {
  const blocks = text.split(/^```.*$/m).filter((block) => SERVICE_KEY.test(block));
  if (blocks.length === 0) return [];
  const { parse } = await import('yaml');
  return blocks.flatMap((block) => {
    try {
      // The failsafe schema leaves every value as text, which is what a daemon is given.
      return servicesIn(parse(block, { schema: 'failsafe', merge: true, uniqueKeys: false, logLevel: 'error' }));
    } catch {
      return [];
    }
  });
}
