// A task's stdout or stderr as one stream of bytes, although its agent may move the older part into pieces.
import { pieceEnd, rotatedFolderOf } from '../../net/rotated-output.js';
import type { AgentEndpoint } from '../agents/agent-endpoint.js';

/** How many pages of the live file are held back until it is known not to have been rotated meanwhile. */
const UNCHECKED_PAGES_MAX = 16;

interface Piece {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

/** Where in the stream the live file starts. */
const baseOf = (pieces: readonly Piece[]): number => pieces.at(-1)?.end ?? 0;

export class OutputFile {
  /** Of the next byte to be read, in the whole stream. */
  offset = 0;
  #pieces: readonly Piece[] = [];

  constructor(
    private readonly agent: AgentEndpoint,
    private readonly path: string,
    private readonly onDropped: (bytes: number) => void,
  ) {}

  /** Of the live file. `undefined` if there is none. */
  async size(): Promise<number | undefined> {
    return (await this.agent.getJson<{ offset: number }>('/files/read', { path: this.path, offset: -1 }))?.offset;
  }

  async page(offset: number, length?: number): Promise<Buffer> {
    // The file's bytes are put in the JSON string as they are, valid UTF-8 or not, and Latin-1 gives each one back.
    const query = { path: this.path, offset, ...(length !== undefined && { length }) };
    const page = await this.agent.getJson<{ data: string }>('/files/read', query, 'latin1');
    return Buffer.from(page?.data ?? '', 'latin1');
  }

  /** All of a file that is no longer written to. */
  async *readFinished(): AsyncGenerator<Uint8Array, void> {
    await this.#listPieces();
    yield* this.#readPieces();
    yield* this.#download(this.path);
  }

  /** As far as the file goes now, however fast it grows. */
  async *readSoFar(): AsyncGenerator<Uint8Array, void> {
    const size = (await this.size()) ?? 0;
    await this.#listPieces();
    yield* this.readOn(baseOf(this.#pieces) + size);
  }

  /** Until there is no more, or it has come to `limit`. */
  async *readOn(limit = Infinity): AsyncGenerator<Uint8Array, void> {
    while (this.offset < limit) {
      yield* this.#readPieces();
      const base = baseOf(this.#pieces);
      const pages = await this.#pagesFrom(this.offset - base);
      await this.#listPieces();
      if (baseOf(this.#pieces) > base) continue;
      for (const page of pages) this.offset += page.length;
      yield* pages;
      if (pages.length < UNCHECKED_PAGES_MAX) return;
    }
  }

  async #pagesFrom(start: number): Promise<Buffer[]> {
    const pages: Buffer[] = [];
    for (let at = start; pages.length < UNCHECKED_PAGES_MAX;) {
      const page = await this.page(at);
      if (page.length === 0) break;
      pages.push(page);
      at += page.length;
    }
    return pages;
  }

  async #listPieces(): Promise<void> {
    const folder = rotatedFolderOf(this.path);
    const files = (await this.agent.getJson<{ path: string; size: number }[]>('/files/browse', { path: folder })) ?? [];
    const pieces = files.flatMap(({ path, size }) => {
      const end = pieceEnd(path.slice(path.lastIndexOf('/') + 1));
      return end === undefined ? [] : { path, start: end - size, end };
    });
    // If the task has deleted the pieces, the live file still starts where the last of them ended.
    if (pieces.length > 0) this.#pieces = pieces.sort((a, b) => a.end - b.end);
  }

  async *#readPieces(): AsyncGenerator<Uint8Array, void> {
    for (const { path, start, end } of this.#pieces) {
      if (end <= this.offset) continue;
      let at = start;
      for await (const chunk of this.#download(path)) {
        this.#skipTo(at);
        const unread = chunk.subarray(this.offset - at);
        at += chunk.length;
        this.offset += unread.length;
        if (unread.length > 0) yield unread;
      }
    }
    this.#skipTo(baseOf(this.#pieces));
  }

  #skipTo(offset: number): void {
    if (offset <= this.offset) return;
    this.onDropped(offset - this.offset);
    this.offset = offset;
  }

  async *#download(path: string): AsyncGenerator<Buffer, void> {
    const response = await this.agent.get('/files/download', { path });
    try {
      if (response) yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      throw this.agent.unreachable(error);
    }
  }
}
