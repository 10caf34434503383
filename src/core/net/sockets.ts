// What a daemon's sockets have in common, whichever end opened them.

/** A link may be silent for any time, so only TCP can find out that its peer has vanished. */
export const TCP_KEEPALIVE_MS = 60_000;

/** An 'error' with no listener would end the process. 'close' always follows it, and is what gets handled. */
export const ignoreError = (): void => {};
