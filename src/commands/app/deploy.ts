import { Args } from '@oclif/core';
import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { readDocument } from '../../core/documents/read-document.js';
import { checkDefinitions } from '../../core/scheduler/apps/deployables.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { promptedStdin } from '../../ui/stdin.js';

export default class AppDeploy extends AppChangeCommand {
  static override summary = 'Create or update the services and jobs that a file defines';
  static override description =
    "The file is Marathon's or Singularity's JSON, or the same as YAML. An update is rolling and health-gated. If it " +
    'fails, the last good version stays or comes back, and the command exits 1 with the cause.';
  static override examples = [
    'mesosctl app deploy web.json',
    'mesosctl app deploy web.yaml --dry-run',
    `echo '{"id": "nap", "cmd": "sleep 600", "cpus": 0.1}' | mesosctl app deploy -`,
  ];
  static override args = {
    file: Args.string({ description: 'The definition, or - for stdin', required: true, ignoreStdin: true }),
  };
  static override flags = changeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppDeploy);
    const document = await readDocument(args.file, promptedStdin);
    for (const notice of checkDefinitions(document).notices) this.presenter().remark(notice);
    await this.change(AppClient.of(await findTarget(flags)), { action: 'deploy', document: document.value() }, flags);
  }
}
