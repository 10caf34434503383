// Apache Mesos's fetcher and command executor log to the task's own stderr file. This tells their lines from the task's.

const STAMP = String.raw`\d{4,8} \d\d:\d\d:\d\d\.\d{6} {1,8}\d{1,10}`;
const WRITERS = 'exec|executor|v0_v1executor|fetcher|logging|process|checker|checker_process|health_checker';
/** Errors stay, since they may be all that explains a failure. Those of process.cpp are about sockets that have closed. */
const HEADER = new RegExp(String.raw`(?:[IW]${STAMP} (?:${WRITERS})|E${STAMP} process)\.cpp:\d{1,6}\] `);
const HEADER_CHARS_MAX = 80;
const START_OF_HEADER = /[IWE](?:\d[\d :.]{0,45}(?:[\w.]{1,20}(?::\d{0,6}\]?)?)?)?$/;
/** The one kind of entry that takes several lines. */
const TREES = /^[^\n]{0,200}following process trees:\n/;
const END_OF_TREES = '\n]\n';
const ENTRY_CHARS_MAX = 1024 * 1024;

/** How much of `text`, which starts with a header, is that entry. `undefined` if its end has yet to come. */
function entryLength(text: string): number | undefined {
  const ending = TREES.test(text) ? END_OF_TREES : '\n';
  const at = text.indexOf(ending);
  return at < 0 ? undefined : at + ending.length;
}

/** An entry is written whole, but may land in the middle of one of the task's lines. */
function sift(text: string): { own: string; undecided: string } {
  let own = '';
  for (let at = text.search(HEADER); at >= 0; at = text.search(HEADER)) {
    own += text.slice(0, at);
    text = text.slice(at);
    const length = entryLength(text);
    if (length === undefined)
      return text.length > ENTRY_CHARS_MAX ? { own: own + text, undecided: '' } : { own, undecided: text };
    text = text.slice(length);
  }
  const [undecided = ''] = START_OF_HEADER.exec(text.slice(-HEADER_CHARS_MAX)) ?? [];
  return { own: own + text.slice(0, text.length - undecided.length), undecided };
}

export function withoutChatter(text: string): string {
  const { own, undecided } = sift(text);
  return own + undecided;
}

/** Latin-1 gives every byte back, whatever the task wrote. */
export async function* droppingChatter(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  let held = '';
  for await (const chunk of chunks) {
    const { own, undecided } = sift(held + Buffer.from(chunk).toString('latin1'));
    held = undecided;
    if (own !== '') yield Buffer.from(own, 'latin1');
  }
  if (held !== '') yield Buffer.from(held, 'latin1');
}
