import { expect, test, vi } from 'vitest';
import { Feed } from '../../../../src/core/master/observation/feed.js';
import { ManualClock } from '../../../support/manual-clock.js';

test('a first record that cannot be made ends its stream, and not the master', async () => {
  function* slices() {
    yield Buffer.from('{');
    throw new RangeError('Invalid string length');
  }
  const [clock, stream, log] = [new ManualClock(), { write: vi.fn(), drop: vi.fn() }, { error: vi.fn() }];
  new Feed(stream, slices(), clock, log).write(Buffer.from('a later record'));
  await clock.pass(0);
  expect(log.error).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('Invalid string length'));
  expect(stream.drop).toHaveBeenCalledOnce();
  expect(stream.write).not.toHaveBeenCalled();
});
