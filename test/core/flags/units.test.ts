import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration, parseSize } from '../../../src/core/flags/units.js';

test.each([
  ['512', 512],
  ['512M', 512],
  ['2GB', 2048],
  ['1.5GiB', 1536],
  ['512kb', 0.5],
  ['1 T', 1024 ** 2],
  ['1048576B', 1],
])('the size %s is %d MiB', (text, size) => {
  expect(parseSize(text)).toBe(size);
});

test.each([
  ['30s', 30_000],
  ['30secs', 30_000],
  ['5m', 300_000],
  ['5mins', 300_000],
  ['1.5hrs', 5_400_000],
  ['2 hours', 7_200_000],
  ['1minute', 60_000],
  ['2weeks', 1_209_600_000],
  ['250ms', 250],
  ['500us', 0.5],
  ['0', 0],
])('the duration %s is %d ms', (text, duration) => {
  expect(parseDuration(text)).toBe(duration);
});

test.each(['', '-1', '1e3', 'G', '2 cats', '1.2.3M', '5iB', '9'.repeat(400)])('%j is not a size', (text) => {
  expect(() => parseSize(text)).toThrow('is not a size');
});

test.each(['', '30', '-5s', 'secs', '5 fortnights', '1h30m'])('%j is not a duration', (text) => {
  expect(() => parseDuration(text)).toThrow('is not a duration');
});

test('a duration is printed in the largest unit that holds it whole', () => {
  expect([0, 50, 90_000, 600_000].map(formatDuration)).toEqual(['0ns', '50ms', '90secs', '10mins']);
});

test('a printed duration reads back the same', () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(1, 1000, 60_000), (count, unit) => {
      expect(parseDuration(formatDuration(count * unit))).toBe(count * unit);
    }),
  );
});
