import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';

const INSTALL = {
  java: 'Install Mesos on this host or in this image, and set MESOS_NATIVE_JAVA_LIBRARY to the full path of libmesos.so, or add its directory to java.library.path.',
  python:
    "Install the Python bindings that are built with Mesos, and put them on this interpreter's PYTHONPATH. A client of the HTTP API needs none.",
  native:
    'Install the version of Mesos that the program was built against on this host or in this image, and run ldconfig or add the directory of libmesos to LD_LIBRARY_PATH.',
};

function* unloadedLibraries(facts: Facts): Generator<Conclusion> {
  const from = facts.of('unloadedLibrary');
  // The loader reports a library of the wrong version as one that failed to load.
  if (!from[0] || facts.of('incompatibility').some(({ kind, found }) => kind === 'nativeLibrary' && found)) return;
  const { runtime } = from[0];
  // One failure is told over several lines, each with a part of it.
  const [library, searched, dependency, error] = (['library', 'searched', 'dependency', 'error'] as const).map(
    (field) => from.find((fact) => fact[field])?.[field],
  );
  const who = { java: 'The JVM', python: 'Python', native: 'The program' }[runtime];
  const where = runtime === 'java' && !library ? ` from java.library.path${searched ? ` (${searched})` : ''}` : '';
  const failed = `${who} cannot load Mesos's native library ${library ?? 'libmesos'}${where}`;
  yield {
    summary: `${failed}${dependency ? `, which needs ${dependency}` : ''}${error ? `: ${error}` : ''}.`,
    fix: dependency
      ? `Install the package that has ${dependency}, or add its directory to LD_LIBRARY_PATH. Run ldd on libmesos to see what else it lacks.`
      : INSTALL[runtime],
    from,
  };
}

export const libmesosMissing: Rule = {
  code: 'libmesos-missing',
  title: 'A scheduler or an executor cannot load libmesos',
  explanation:
    'The Java and Python bindings are thin layers over a native library, which must be on every host and in every image that uses them, with the libraries that it needs in turn. An agent also hands executors the path of its own copy, which a container may not have.',
  stage: 'starting',
  explains: ['executor-registration-timeout'],
  check: unloadedLibraries,
};
