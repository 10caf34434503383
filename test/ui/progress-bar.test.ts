import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { ProgressBar, renderProgress } from '../../src/ui/tasks/progress-bar.js';
import { ManualClock } from '../support/manual-clock.js';

const progress = { done: 50, failed: 1, running: 8, total: 200, isTotalExact: true };

test('shows the rate and the time left, and never wraps', () => {
  expect(renderProgress(progress, 2, { columns: 80 })).toMatch(
    /^█+░+ 50\/200 {2}1 failed {2}8 running {2}2.0\/s {2}1m15s left$/,
  );
  for (let columns = 2; columns <= 200; columns++) {
    expect(stripVTControlCharacters(renderProgress(progress, 2, { columns })).length).toBeLessThan(columns);
  }
});

test('writes nothing to a pipe', () => {
  const [clock, written] = [new ManualClock(), []];
  const bar = new ProgressBar({ write: (text) => written.push(text) }, clock);
  bar.start(() => progress);
  clock.advance(5000);
  bar.stop();
  expect(written).toEqual([]);
});
