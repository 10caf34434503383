import { Args, Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { readOneAgent } from '../../core/client/allocation/reservation-changes.js';
import { createVolume } from '../../core/client/allocation/volume-changes.js';
import { badValue } from '../../core/flags/bad-value.js';
import { idProblem } from '../../core/protocol/problems.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags, sizeFlag } from '../../ui/flags.js';
import { size } from '../../ui/format.js';
import { diskRootFlag, roleFlag, targetAgentFlag } from '../../ui/sharing-flags.js';

async function parseName(text: string): Promise<string> {
  const problem = idProblem(text);
  if (problem === undefined) return text;
  throw badValue(`${problem}.`, 'Give a name that a directory could have, with no slash.');
}

export default class VolumeCreate extends BaseCommand {
  static override summary = 'Create a persistent volume, whose data outlives tasks';
  static override description = 'It takes disk that the role has reserved on the agent, and reserves more if need be.';
  static override examples = [
    'mesosctl volume create pgdata --role db --size 10GB --agent node1',
    'mesosctl volume create archive --role db --disk-root /mnt/data',
  ];
  static override args = {
    name: Args.string({
      description: 'What to call it. Mesos knows this as its persistence id',
      required: true,
      ignoreStdin: true,
      parse: parseName,
    }),
  };
  static override flags = {
    role: roleFlag({ summary: 'The role that it is offered to', required: true }),
    size: sizeFlag({ summary: 'Its size, as 512M or 10GB. A MOUNT disk is taken whole' }),
    agent: targetAgentFlag,
    path: Flags.string({
      summary: "What it is called in a task's sandbox [default: its name]",
      helpValue: 'NAME',
      parse: parseName,
    }),
    shared: Flags.boolean({ summary: 'Let several tasks use it at once', default: false }),
    'disk-root': diskRootFlag,
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const {
      args: { name },
      flags,
    } = await this.parse(VolumeCreate);
    const { role, shared, path: containerPath = name, 'disk-root': diskRoot } = flags;
    const operator = Operator.of(await findTarget(flags));
    const on = await readOneAgent(operator, flags.agent);
    const volume = await createVolume(operator, on, { name, role, size: flags.size, containerPath, shared, diskRoot });
    this.presenter(flags).outcome(
      volume,
      `Created the volume '${name}' of ${size(volume.size)} for '${role}' on ${volume.hostname}.`,
    );
  }
}
