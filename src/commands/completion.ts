import { Args } from '@oclif/core';
import { BaseCommand } from '../ui/base-command.js';
import { SCRIPTS, type Shell, SHELLS } from '../ui/completion/scripts.js';

export default class Completion extends BaseCommand {
  static override summary = 'Print the script that makes Tab complete commands, flags and ids';
  static override description =
    'Put the line for your shell in ~/.bashrc, or in ~/.zshrc after compinit. For fish, run it once. Apps, tasks, ' +
    'agents, frameworks, roles and volumes come from the cluster that the command would go to.';
  static override examples = [
    'eval "$(mesosctl completion bash)"',
    'eval "$(mesosctl completion zsh)"',
    'mesosctl completion fish > ~/.config/fish/completions/mesosctl.fish',
  ];
  static override args = {
    shell: Args.custom<Shell>({ description: 'bash, zsh or fish', options: SHELLS, ignoreStdin: true })({
      required: true,
    }),
  };

  async run(): Promise<void> {
    const { args } = await this.parse(Completion);
    process.stdout.write(SCRIPTS[args.shell]);
  }
}
