// V8's flags. Set them once the process's code is loaded, as V8 rejects cached code that was compiled under others.

export function setFlag(flag: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}

/** How much bytecode a function runs before V8 considers optimizing it. V8's default is 66 KiB. */
const INTERRUPT_BUDGET = 256 * 1024;

/**
 * Has V8 optimize only what stays hot. A task passes once through hundreds of small functions, and by default V8 spends
 * more on compiling them, on the cores that the tasks need, than the first thousand tasks spend in them.
 */
export function optimizeLate(): void {
  // Later versions have a cheap middle tier, and other flags.
  if (process.versions.v8.startsWith('11.')) setFlag(`--interrupt-budget=${INTERRUPT_BUDGET}`);
}

/** A young generation that does not grow keeps a process small, and frees the buffers of streamed output promptly. */
export function keepYoungGenerationSmall(): void {
  setFlag('--semi-space-growth-factor=1');
}

/** A collection of young objects takes a few milliseconds, and helper threads add more CPU time to it than they save. */
export function collectOnOneThread(): void {
  setFlag('--no-parallel-scavenge');
}

/**
 * Has V8 skip its interpreter for functions that have not run yet. A new or quiet daemon never makes them hot, and
 * baseline code is cheap to make and takes a fifth off a task's time in it.
 */
export function compileOnFirstCall(): void {
  setFlag('--always-sparkplug');
}
