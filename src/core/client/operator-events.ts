// The operator API's SUBSCRIBE stream.
import type { IncomingMessage } from 'node:http';
import { PROTOBUF_TYPE } from '../protocol/media-types.js';
import type { master } from '../protocol/messages.js';
import { decode } from '../protocol/protobuf.js';
import { RecordReader } from '../protocol/recordio.js';
import { type Clock, SECOND, type Timer } from '../runtime/clock.js';
import { ExitCode, UserError } from '../runtime/errors.js';
import { HEARTBEAT_INTERVAL_DEFAULT, MISSED_HEARTBEATS_MAX } from './framework/scheduler-session.js';
import { describeNetworkFailure } from './http.js';
import type { Operator } from './operator.js';
import { pause, ridingOutRestarts } from './polling.js';

/** Keeps a master that drops every reader from being asked in a busy loop. */
const RESUBSCRIPTION_PAUSE = 100;

/** A master whose machine has died closes nothing: only its silence gives it away. */
async function* eventsIn(stream: IncomingMessage, clock: Clock): AsyncGenerator<master.Event> {
  const records = new RecordReader();
  let silenceMax = MISSED_HEARTBEATS_MAX * HEARTBEAT_INTERVAL_DEFAULT;
  const watch = (): Timer =>
    clock.after(silenceMax, () => stream.destroy(new Error(`it has sent no heartbeat for ${silenceMax / SECOND} s`)));
  let watchdog = watch();
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      // Time that the consumer takes is not the master's silence.
      watchdog.cancel();
      for (const record of records.push(chunk)) {
        const event = decode('mesos.v1.master.Event', record);
        const interval = event.subscribed?.heartbeat_interval_seconds ?? 0;
        if (interval > 0) silenceMax = MISSED_HEARTBEATS_MAX * interval * SECOND;
        yield event;
      }
      watchdog = watch();
    }
  } finally {
    watchdog.cancel();
  }
}

/**
 * SUBSCRIBED, and then each change. It ends only by throwing a `UserError`, or when the caller stops reading. Given
 * `onGap`, and masters that stand by, it goes on with the next leader's SUBSCRIBED.
 */
export async function* operatorEvents(
  operator: Operator,
  clock: Clock,
  onGap?: (loss: UserError) => void,
): AsyncGenerator<master.Event> {
  const open = (): Promise<IncomingMessage> => operator.openStream({ type: 'SUBSCRIBE' }, PROTOBUF_TYPE);
  for (let stream = await open(); ; stream = await ridingOutRestarts(clock, open)) {
    let why = 'it closed the stream';
    try {
      yield* eventsIn(stream, clock);
    } catch (error) {
      why = describeNetworkFailure(error);
    }
    if (!onGap || !operator.endpoint.hasStandbys) throw eventsLost(operator, why);
    onGap(eventsLost(operator, why));
    await pause(clock, RESUBSCRIPTION_PAUSE);
  }
}

function eventsLost(operator: Operator, why: string): UserError {
  return new UserError(`Lost the events of the master at ${operator.endpoint.address}: ${why}.`, {
    code: 'MASTER_LOST',
    nextStep:
      'The master has stopped, or has dropped a reader that was too slow or one too many. Run the command again; events in between are not replayed.',
    exitCode: ExitCode.unreachable,
  });
}
