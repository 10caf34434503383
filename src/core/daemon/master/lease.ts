// A clock and a transport that do nothing once the master's lease has run out. One that wakes from a pause may be
// handed old timers and broken links before it learns that it was deposed.
import type { GuardedTransport } from '../../net/libprocess/transport.js';
import type { Clock } from '../../runtime/clock.js';

export interface Lease {
  isAlive(): boolean;
}

export function leasedClock(clock: Clock, lease: Lease): Clock {
  const guarded = (action: () => void) => (): void => {
    if (lease.isAlive()) action();
  };
  return {
    now: () => clock.now(),
    after: (delay, action) => clock.after(delay, guarded(action)),
    soon: (action) => clock.soon(guarded(action)),
  };
}

export function leasedTransport(transport: GuardedTransport, lease: Lease): GuardedTransport {
  return {
    guard: (guard) => transport.guard(guard),
    actor(id) {
      const actor = transport.actor(id);
      return {
        ...actor,
        send(to, name, message) {
          if (lease.isAlive()) actor.send(to, name, message);
        },
        link: (pid, onBroken) =>
          actor.link(pid, (failure) => {
            if (lease.isAlive()) onBroken(failure);
          }),
      };
    },
  };
}
