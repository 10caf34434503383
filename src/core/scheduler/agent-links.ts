// What a framework has with each agent that it launches on: one connection for stdio, and one upload of its files.
import { setMaxListeners } from 'node:events';
import type { Access } from '../client/access.js';
import { AgentStreams } from '../client/agents/agent-streams.js';
import { uploadFiles } from '../client/agents/file-upload.js';
import type { TaskFiles } from '../client/agents/local-files.js';
import { type Clock, MINUTE } from '../runtime/clock.js';
import type { Launch } from './launch-queue.js';

/** An agent drops files that go unused for an hour, so a launch after this long asks whether it still has them. */
const UPLOAD_TRUSTED_FOR = 10 * MINUTE;

export interface AgentLinksOptions {
  readonly frameworkId: string;
  readonly access: Access;
  readonly clock: Clock;
  /** The `files` of the framework's tasks. */
  readonly files: TaskFiles | undefined;
}

interface Destination {
  readonly agentId: string;
  readonly host: Pick<Launch['host'], 'hostname' | 'address'>;
}

interface Upload {
  readonly done: Promise<void>;
  trustedUntil: number;
}

export class AgentLinks {
  readonly #streams = new Map<string, AgentStreams>();
  readonly #uploads = new Map<string, Upload>();
  readonly #closing = new AbortController();

  constructor(private readonly options: AgentLinksOptions) {
    setMaxListeners(0, this.#closing.signal);
  }

  /**
   * Call it for every launch: the agent holds a task back until its files have come. Resolves once they have.
   * Rejects with a `UserError` if they cannot be delivered. The command then never runs, and its task should be killed.
   */
  async onLaunched({ agentId, host }: Destination): Promise<void> {
    const { files, frameworkId, access, clock } = this.options;
    if (!files) return;
    const known = this.#uploads.get(agentId);
    if (known && clock.now() < known.trustedUntil) return known.done;
    const { signal } = this.#closing;
    const done = uploadFiles({ ...host.address, name: host.hostname, access, frameworkId, files, clock, signal });
    const upload = { done, trustedUntil: Infinity };
    this.#uploads.set(agentId, upload);
    try {
      await done;
      upload.trustedUntil = clock.now() + UPLOAD_TRUSTED_FOR;
    } catch (error) {
      this.#uploads.delete(agentId);
      throw error;
    }
  }

  /** Connects on the first call for an agent, and again if that connection has been given up. */
  streamsOf({ agentId, host }: Destination): AgentStreams {
    const known = this.#streams.get(agentId);
    if (known && !known.isLost) return known;
    const { frameworkId, access, clock } = this.options;
    const streams = new AgentStreams({ ...host.address, access, frameworkId, clock });
    this.#streams.set(agentId, streams);
    return streams;
  }

  /** Afterwards nothing keeps the event loop alive. Uploads under way reject. */
  close(): void {
    this.#closing.abort();
    for (const streams of this.#streams.values()) streams.close();
  }
}
