// The process behind bin/run.js: finds the command, runs it, and reports whatever it throws.
import { Config, run } from '@oclif/core';
import { BundledPlugin, type ImportCommand } from './dispatch/bundled-plugin.js';
import { asksForHelp, routeCommandLine } from './dispatch/command-line.js';
import { reportFailure } from './dispatch/failure.js';

// With nobody reading the remarks, the work still goes on.
process.stderr.on('error', () => {});

const argv = process.argv.slice(2);

let reporting: Promise<never> | undefined;

// Only the first failure is reported, since reporting can itself fail, as when stdout is on a full disk.
// Whatever failed may have left sockets or timers behind, so the process is ended rather than left to drain.
function fail(error: unknown): void {
  reporting ??= reportFailure(error, argv).then((exitCode) => process.exit(exitCode));
}

// The build bundles every file that this could name.
const importCommand: ImportCommand = (path) => import(`../commands/${path}.ts`);

async function loadConfig(): Promise<Config> {
  // Without SHELL, oclif starts PowerShell on Windows to find one, and throws for a user who is not in /etc/passwd.
  const hasShell = Boolean(process.env.SHELL);
  if (!hasShell) process.env.SHELL = 'unknown';
  const plugin = new BundledPlugin(importCommand);
  const config = await Config.load({ root: plugin.root, plugins: new Map([[plugin.name, plugin]]) });
  if (!hasShell) delete process.env.SHELL;
  // oclif would load it all again, and look for the shell again, at each step on its way to the command.
  Config.load = (): Promise<Config> => Promise.resolve(config);
  return config;
}

async function showHelp(subject: string, { commands }: Config): Promise<void> {
  const { helpPage } = await import('./help/pages.js');
  process.stdout.write(helpPage(subject, commands, process.stdout));
}

process.on('uncaughtException', fail);
try {
  const config = await loadConfig();
  const routed = routeCommandLine(argv, config.commandIDs);
  await (asksForHelp(routed) ? showHelp(routed[0] ?? '', config) : run(routed, config));
} catch (error) {
  fail(error);
}
