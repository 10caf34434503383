// Answers each offer on stdin as it arrives. A line that fails is named, and the rest are still answered.
import { NEWLINE } from '../../core/scheduler/offers/answer-messages.js';
import { handleIn, type Handle } from '../../core/scheduler/offers/handles.js';
import { splitRecords } from '../../core/runtime/split-records.js';
import { ExitCode, UsageError, UserError } from '../../core/runtime/errors.js';
import { reportError } from '../dispatch/failure.js';
import type { Presenter } from '../presenter.js';
import { checkedStdin } from '../stdin.js';

const LINE_BYTES_MAX = 1024 * 1024;
const ANSWERS_IN_FLIGHT_MAX = 64;

/** Resolves with the exit code: 2 if a line was not an offer, and otherwise 1 if an answer failed. */
export async function answerLines(presenter: Presenter, answer: (handle: Handle) => Promise<void>): Promise<number> {
  if (checkedStdin().isTTY) throw nothingPiped();
  const inFlight = new Set<Promise<unknown>>();
  let exitCode: number = ExitCode.done;

  async function answerLine(text: string, line: number): Promise<void> {
    try {
      await answer(handleIn(text));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const { message, nextStep } = error;
      exitCode = Math.max(exitCode, error instanceof UsageError ? ExitCode.usage : ExitCode.failed);
      presenter.outcome({ line, ...reportError(error) }, `Line ${line}: ${message}\n  ${nextStep}`);
    }
  }

  for await (const { bytes, number } of splitRecords(process.stdin, () => NEWLINE, LINE_BYTES_MAX)) {
    if (bytes.length > LINE_BYTES_MAX) {
      await Promise.all(inFlight);
      throw lineTooLong(number);
    }
    const text = bytes.toString();
    if (text.trim() === '') continue;
    const answering: Promise<unknown> = answerLine(text, number).then(() => inFlight.delete(answering));
    inFlight.add(answering);
    if (inFlight.size >= ANSWERS_IN_FLIGHT_MAX) await Promise.race(inFlight);
  }
  await Promise.all(inFlight);
  return exitCode;
}

function lineTooLong(line: number): UsageError {
  return new UsageError(`Line ${line} is over ${LINE_BYTES_MAX} bytes long, so nothing from there on was answered.`, {
    code: 'NOT_AN_OFFER',
    nextStep: "Give lines from 'mesosctl offer watch'.",
  });
}

function nothingPiped(): UsageError {
  return new UsageError('This command reads offers from stdin, which is a terminal.', {
    code: 'NO_OFFERS_PIPED',
    nextStep: "Pipe 'mesosctl offer watch' into it, or answer offers at the terminal with 'mesosctl offer review'.",
  });
}
