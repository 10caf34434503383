// The built-in scheduler's apps, as a command asks about them and changes them.
import type { Target } from '../contexts/target.js';
import { pickEach } from '../pick.js';
import {
  APP_NAMING,
  type AppReport,
  type RunReport,
  type AppSummary,
  type AppHistoryReport,
  type PlanReport,
  type ProgressReport,
} from '../reports/apps.js';
import { SchedulerApi } from '../scheduler-api.js';

const ONCE = { checkWith: 'mesosctl app history ID' };

export type AppChange =
  | { readonly action: 'deploy'; readonly document: unknown }
  | { readonly action: 'scale'; readonly ids: readonly string[]; readonly instances: number }
  | { readonly action: 'rollback'; readonly ids: readonly string[]; readonly version?: number }
  | { readonly action: 'restart' | 'pause' | 'resume' | 'destroy'; readonly ids: readonly string[] };

export interface ChangeSwitches {
  readonly force: boolean;
  readonly queue: boolean;
}

export class AppClient {
  constructor(readonly api: Pick<SchedulerApi, 'request'>) {}

  static of(target: Target): AppClient {
    return new AppClient(SchedulerApi.of(target));
  }

  list(): Promise<AppSummary[]> {
    return this.api.request('GET', '/apps');
  }

  /** Each word is an id, with or without its first slash, or the start of one. */
  async pick(words: readonly string[]): Promise<AppSummary[]> {
    return pickEach<AppSummary>(words, await this.list(), APP_NAMING);
  }

  async pickIds(words: readonly string[]): Promise<string[]> {
    return (await this.pick(words)).map(({ id }) => id);
  }

  show(id: string): Promise<AppReport> {
    return this.#get('show', { id });
  }

  history(id: string): Promise<AppHistoryReport> {
    return this.#get('history', { id });
  }

  /** A newer report of the same deployment, with only the notes that are new. */
  progress({ app_id, id, note_count }: ProgressReport): Promise<ProgressReport> {
    return this.#get('progress', { id: app_id, deployment: id, notes_seen: String(note_count) });
  }

  plan({ action, ...change }: AppChange, { force, queue }: ChangeSwitches): Promise<PlanReport[]> {
    return this.api.request('POST', `/apps/${action}`, { ...change, force, queue, dry_run: true });
  }

  change({ action, ...change }: AppChange, { force, queue }: ChangeSwitches): Promise<ProgressReport[]> {
    // The other changes name the state that they want, so to repeat one does nothing.
    const once = action === 'restart' || action === 'rollback' ? ONCE : undefined;
    return this.api.request('POST', `/apps/${action}`, { ...change, force, queue }, once);
  }

  run(id: string, { queue }: Pick<ChangeSwitches, 'queue'>): Promise<RunReport> {
    return this.api.request('POST', '/apps/run', { id, queue }, ONCE);
  }

  #get<T>(topic: string, query: Record<string, string>): Promise<T> {
    return this.api.request('GET', `/apps/${topic}?${new URLSearchParams(query).toString()}`);
  }
}
