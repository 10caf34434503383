import { Command, type Interfaces } from '@oclif/core';
import { codeOf, ExitCode } from '../core/runtime/errors.js';
import { splitAtDashes } from './dispatch/command-line.js';
import { type CommandSyntax, explainParseError, missingDashes } from './dispatch/parse-errors.js';
import { Presenter, type Format } from './presenter.js';

type Parsed = Interfaces.OutputFlags<Interfaces.FlagInput>;

/**
 * What every command extends. A command parses, calls the core and presents. To fail it throws a `UserError`, which
 * cli.main.ts reports; to end with another code and nothing to say, it sets `process.exitCode`.
 */
export abstract class BaseCommand extends Command {
  protected presenter(format: Format = {}): Presenter {
    return new Presenter(format, process.stdout, process.stderr);
  }

  /** Whoever read stdout has gone, as with `| head`. A command with something to clean up overrides this. */
  protected onClosedPipe(): void {
    process.exit(ExitCode.done);
  }

  /** Stdout cannot be written, as on a full disk. A command with something to clean up overrides this. */
  protected onOutputFailure(error: Error): void {
    throw error;
  }

  protected override async init(): Promise<void> {
    // oclif's own listener throws, which would leave a command no chance to clean up.
    process.stdout.removeAllListeners('error').on('error', (error: Error) => {
      if (codeOf(error) === 'EPIPE') this.onClosedPipe();
      else this.onOutputFailure(error);
    });
  }

  protected override async catch(error: Error): Promise<never> {
    throw error;
  }

  /** The `argv` that this returns has repeated words out of order: take a task's command from `splitAtDashes`. */
  protected override async parse<F extends Parsed, B extends Parsed, A extends Parsed>(
    options?: Interfaces.Input<F, B, A>,
    argv?: string[],
  ): Promise<Interfaces.ParserOutput<F, B, A>> {
    try {
      return await super.parse(options, argv);
    } catch (error) {
      throw explainParseError(error, this.#syntax());
    }
  }

  /** For a command that takes nothing but flags before `--`, and a task's command after it. */
  protected async parseBeforeDashes<F extends Parsed, B extends Parsed, A extends Parsed>(
    options: Interfaces.Input<F, B, A>,
  ): Promise<{ flags: Interfaces.ParserOutput<F, B, A>['flags']; theirs: string[] }> {
    const { ours, theirs } = splitAtDashes(this.argv);
    const { flags, argv: strays } = await this.parse(options, ours);
    if (strays.length > 0) throw missingDashes(this.#syntax().name, strays);
    return { flags, theirs };
  }

  #syntax(): CommandSyntax {
    const [example] = this.ctor.examples ?? [];
    return {
      name: `${this.config.bin} ${this.id?.replaceAll(':', ' ')}`,
      flags: ['help', ...Object.keys({ ...this.ctor.baseFlags, ...this.ctor.flags })],
      takesCommand: String(this.ctor.usage).includes('-- COMMAND'),
      example: typeof example === 'object' ? example.command : example,
    };
  }
}
