/** A copy that is safe to keep. A slice of a string keeps all of that string alive, and ours are slices of large chunks. */
export function detached(text: string): string {
  return Buffer.from(text, 'utf16le').toString('utf16le');
}
