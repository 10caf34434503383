import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { APP_SCHEMA_FILE, appSchema } from '../../../../scripts/app-schema.js';
import { UsageError } from '../../../../src/core/runtime/errors.js';
import { packageFile } from '../../../../src/core/runtime/installation.js';
import { ANY_PORT } from '../../../../src/core/scheduler/matching/needs.js';
import { Resources } from '../../../../src/core/resources/resources.js';
import { app, check, pair, sampleField, SAMPLES } from './samples.js';

const published = readFileSync(packageFile(APP_SCHEMA_FILE), 'utf8');
const validate = new Ajv({ strictTypes: false }).compile(JSON.parse(published));
const samples = await Promise.all(SAMPLES.map(async (name) => (await sampleField(name)).value()));
samples.push({ id: 'shop', apps: [app()], groups: [{ id: 'back', apps: [app()] }] }, [
  app(),
  pair({ id: 'b' }, { requestId: 'b' }),
]);

function pathsIn(value) {
  const inner = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return inner.flatMap(([key, each]) => [[key], ...pathsIn(each).map((path) => [key, ...path])]);
}

const ODD_VALUES = [
  null,
  undefined,
  '',
  ' 2 ',
  0,
  1,
  -1,
  0.5,
  1e9,
  true,
  'no',
  'tcp',
  'host',
  'none',
  [],
  {},
  [[]],
  [null],
  [1],
  { a: 1 },
];
const CHANGES = [
  ...ODD_VALUES.map((odd) => () => structuredClone(odd)),
  (value) => [value],
  (value) => (Array.isArray(value) ? value[0] : value),
  (value) => (typeof value === 'object' ? value : String(value).toLowerCase()),
];

function changed(sample, changes) {
  const copy = structuredClone(sample);
  for (const [position, change] of changes) {
    const paths = pathsIn(copy);
    const path = paths[position % paths.length];
    const holder = path.slice(0, -1).reduce((value, key) => value[key], copy);
    holder[path.at(-1)] = change(holder[path.at(-1)]);
  }
  return JSON.parse(JSON.stringify(copy));
}

function accepted(value) {
  try {
    return check(value).definitions;
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

test('the published schema is current: `npm run docs` rewrites it', () => {
  expect(published).toBe(appSchema());
});

test('it accepts the samples, and not a field that is misspelt, misplaced or of the wrong type', () => {
  expect(samples.filter((sample) => !validate(sample))).toEqual([]);
  const wrong = [
    app({ instnaces: 2 }),
    app({ mem: 'lots' }),
    app({ kind: 'daemon' }),
    pair({}, { instances: 2 }),
    { cmd: 'x' },
  ];
  expect(wrong.filter((value) => validate(value))).toEqual([]);
});

test('however a sample is changed, it is refused in words, or else suits the schema and makes a task', () => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...CHANGES)), { minLength: 1, maxLength: 2 });
  const property = fc.property(fc.constantFrom(...samples), changes, (sample, steps) => {
    const value = changed(sample, steps);
    for (const definition of accepted(value)) {
      expect([value].filter((each) => !validate(each))).toEqual([]);
      const ports = definition.needs.task.ports.map((port, index) => (port === ANY_PORT ? 40_000 + index : port));
      const task = definition.buildTask({
        taskId: 't',
        agentId: 'a',
        hostname: 'h',
        instance: 1,
        grant: { task: Resources.EMPTY, ports },
      });
      expect(task.command.value ?? task.container.docker.image).toBeTruthy();
    }
  });
  fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNS ?? 200) });
});
