export interface Logger {
  /** True if `info` discards its lines, so that a caller can skip building a costly one. */
  readonly isQuiet?: boolean;
  info(message: string): void;
  warning(message: string): void;
  error(message: string): void;
  /** While verbose, a log that has a threshold keeps every line. */
  setVerbose?(isVerbose: boolean): void;
}

export const silentLogger: Logger = { info() {}, warning() {}, error() {} };
