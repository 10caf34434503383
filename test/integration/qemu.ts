// A machine with cgroups v2 and no network, which QEMU boots from this Node and this build.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageFile } from '../../src/core/runtime/installation.js';
import { type Defer, startProcess, temporaryDirectory } from '../support/cli.js';

const KERNEL = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'mesosctl-test/kernel/vmlinuz');
const MACHINE =
  '-accel tcg -cpu qemu64 -smp 2 -m 2048 -nodefaults -nic none -display none -no-reboot -serial file:console -serial file:report';
const BOOT = ['-kernel', KERNEL, '-initrd', 'initrd', '-append', 'console=ttyS0 loglevel=1 panic=-1 mitigations=off'];

function withDependencies(names: string[]) {
  const found = new Set(names);
  for (const name of found) {
    const manifest = JSON.parse(readFileSync(packageFile(`node_modules/${name}/package.json`), 'utf8'));
    for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }))
      if (existsSync(packageFile(`node_modules/${needed}`))) found.add(needed);
  }
  return [...found].map((name) => `node_modules/${name}`);
}

export class Guest {
  readonly #directory: string;

  /** It has busybox and Node in /bin, and the build in /mesosctl with `packages`, which the bundles leave out. */
  constructor(
    packages: string[],
    private readonly defer: Defer,
  ) {
    if (!existsSync(KERNEL)) throw new Error(`There is no kernel at ${KERNEL}. Run .ci/install-tools.`);
    this.#directory = temporaryDirectory(defer);
    this.copy('/bin/busybox');
    this.install(process.execPath, '/bin/node');
    for (const path of ['bin', 'dist', 'package.json', 'oclif.manifest.json', ...withDependencies(packages)])
      this.copy(packageFile(path), `/mesosctl/${path}`);
  }

  /** Where on the host to put what the guest is to have at `path`. */
  placeOf(path: string) {
    const place = join(this.#directory, 'root', path);
    mkdirSync(dirname(place), { recursive: true });
    return place;
  }

  copy(source: string, path = source) {
    if (!existsSync(this.placeOf(path))) symlinkSync(source, this.placeOf(path));
  }

  /** With the libraries that it needs. */
  install(program: string, path = program) {
    this.copy(program, path);
    for (const library of String(execFileSync('ldd', [program])).match(/\/\S+/g)) this.copy(library);
  }

  /** Runs `init` until the machine powers off. Gives what it wrote to /dev/ttyS1, where the kernel cannot break in. */
  async boot(init: string) {
    const cwd = this.#directory;
    writeFileSync(this.placeOf('/init'), init, { mode: 0o755 });
    execFileSync('sh', ['-c', 'find -L . | cpio -o -L -H newc -R 0:0 --quiet > ../initrd'], { cwd: join(cwd, 'root') });
    const qemu = startProcess('qemu-system-x86_64', [...MACHINE.split(' '), ...BOOT], { cwd, defer: this.defer });
    const { stderr } = await qemu.ended;
    const written = (name: string) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
    if (!written('report')) throw new Error(`The guest gave no report:\n${stderr}${written('console')}`);
    return written('report');
  }
}
