// GET /mesosctl/host: what only the agent can tell of its machine.
import type { AgentFlags } from '../../flags/agent-flags.js';
import { jsonReply } from '../../net/http/replies.js';
import { get, type Route } from '../../net/http/router.js';
import { diskUsageOf } from '../../runtime/disk-usage.js';
import type { Isolation } from '../isolators/isolation.js';

const FORMAT_VERSION = 1;

export interface HostReport {
  readonly format_version: number;
  readonly disk: Awaited<ReturnType<typeof diskUsageOf>> | null;
  readonly enforced: Isolation['enforced'];
  readonly measured: Isolation['measured'];
  readonly unenforced_isolators: Isolation['unenforced'];
}

export function hostRoute({ work_dir }: AgentFlags, isolation: Isolation): Route {
  return get('/mesosctl/host', async () =>
    jsonReply({
      format_version: FORMAT_VERSION,
      disk: (await diskUsageOf(work_dir)) ?? null,
      enforced: isolation.enforced,
      measured: isolation.measured,
      unenforced_isolators: isolation.unenforced,
    } satisfies HostReport),
  );
}
