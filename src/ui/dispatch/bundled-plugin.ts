// oclif's view of this package. Its own would look for each command in a file, and start ICU to sort their names.
import { readFileSync } from 'node:fs';
import { type Command, type Interfaces, Plugin } from '@oclif/core';
import { packageFile } from '../../core/runtime/installation.js';

/** Takes a path such as `task/list`. */
export type ImportCommand = (path: string) => Promise<{ default: Command.Class }>;

const readJson = (name: string): unknown => JSON.parse(readFileSync(packageFile(name), 'utf8'));

export class BundledPlugin extends Plugin {
  readonly #importCommand: ImportCommand;

  /** It is ready at once, with no call of `load`. */
  constructor(importCommand: ImportCommand) {
    super({ root: packageFile('.'), isRoot: true });
    this.#importCommand = importCommand;
    this.root = this.options.root;
    this.pjson = readJson('package.json') as Interfaces.PJSON;
    this.name = this.alias = this.pjson.name;
    this.version = this.pjson.version;
    this.type = 'core';
    this.hooks = {};
    this.isRoot = this.valid = this.hasManifest = true;
    this.manifest = readJson('oclif.manifest.json') as Interfaces.Manifest;
    this.commandIDs = Object.keys(this.manifest.commands);
    this.commands = Object.values(this.manifest.commands).map((command) =>
      Object.assign(command, { load: () => this.findCommand(command.id) }),
    );
  }

  override async findCommand(id: string): Promise<Command.Class> {
    const { default: command } = await this.#importCommand(id.replaceAll(':', '/'));
    return Object.assign(command, { id, plugin: this });
  }
}
