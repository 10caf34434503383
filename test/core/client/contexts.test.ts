import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Contexts, parseContextName } from '../../../src/core/client/contexts/contexts.js';
import { addLogin, loginsLeftBy, removeLogin } from '../../../src/core/client/contexts/login-contexts.js';
import { findTarget } from '../../../src/core/client/contexts/target.js';
import { reportContext } from '../../../src/core/client/reports/contexts.js';
import { Logins } from '../../../src/core/client/trust/logins.js';
import { howToReach } from '../../../src/ui/views/contexts.js';
import { cli, temporaryDirectory } from '../../support/cli.js';

const [PROD, STAGING, OTHER, SCHEDULER] = ['127.0.0.1:1', '127.0.0.1:2', '127.0.0.1:3', '127.0.0.1:4'];

function newUser() {
  const home = temporaryDirectory();
  const env = { XDG_CONFIG_HOME: home };
  function credential(principal) {
    writeFileSync(join(home, principal), `${principal} hunter2`);
    return join(home, principal);
  }
  return { env, credential, contexts: new Contexts(env), path: join(home, 'mesosctl', 'config.json') };
}

/** `prod` is current. */
function userWithTwo() {
  const user = newUser();
  user.contexts.add({ name: 'prod', master: PROD, credential_file: user.credential('prod') });
  user.contexts.add({
    name: 'staging',
    master: STAGING,
    scheduler: SCHEDULER,
    credential_file: user.credential('stg'),
  });
  return user;
}

const shown = (to) => to && [to.address, to.credential?.principal].filter(Boolean).join(' as ');

describe('where a command goes', () => {
  test.each([
    [{}, {}, `${PROD} as prod`, undefined],
    [{}, { MESOSCTL_CONTEXT: 'staging' }, `${STAGING} as stg`, `${SCHEDULER} as stg`],
    [{ context: 'prod' }, { MESOSCTL_CONTEXT: 'staging' }, `${PROD} as prod`, undefined],
    [{ context: 'prod' }, { MESOS_MASTER: OTHER, MESOSCTL_SCHEDULER: OTHER }, `${PROD} as prod`, undefined],
    [
      {},
      { MESOSCTL_CONTEXT: 'prod', MESOSCTL_SCHEDULER: OTHER, MESOSCTL_CREDENTIAL: '/none' },
      `${PROD} as prod`,
      undefined,
    ],
    [{ context: 'local' }, { MESOS_MASTER: OTHER }, '127.0.0.1:5050', undefined],
    [{ master: PROD }, {}, `${PROD} as prod`, undefined],
    // The context's secret stays behind in all of these.
    [{ master: OTHER }, {}, OTHER, undefined],
    [{ master: `${PROD},${OTHER}` }, {}, `${PROD},${OTHER}`, undefined],
    [{ master: `http://${PROD}` }, {}, `http://${PROD}`, undefined],
    [{}, { MESOS_MASTER: OTHER, MESOSCTL_CONTEXT: 'staging' }, OTHER, undefined],
    [{ master: OTHER }, { MESOSCTL_CONTEXT: 'removed' }, OTHER, undefined],
    [{ scheduler: OTHER }, {}, `${PROD} as prod`, OTHER],
    [{ context: 'staging', scheduler: OTHER }, {}, `${STAGING} as stg`, OTHER],
  ])('%j with %j', async (flags, variables, master, scheduler) => {
    const target = await findTarget(flags, { ...userWithTwo().env, ...variables });
    expect([shown(target.master), shown(target.scheduler)]).toEqual([master, scheduler]);
  });

  test("a credential that is given comes before the context's, but a variable not before --context", async () => {
    const { env, credential } = userWithTwo();
    const principal = async (flags) =>
      (await findTarget(flags, { ...env, MESOSCTL_CREDENTIAL: credential('variable') })).master.credential.principal;
    expect(await principal({})).toBe('variable');
    expect(await principal({ context: 'prod' })).toBe('prod');
    expect(await principal({ context: 'prod', credential: credential('flag') })).toBe('flag');
  });

  test('only a scheduler that is named alone says which master is meant', async () => {
    const { env } = userWithTwo();
    const flags = [{ scheduler: OTHER }, { scheduler: OTHER, master: PROD }, { context: 'staging' }];
    const targets = await Promise.all(flags.map((each) => findTarget(each, env)));
    expect(targets.map((target) => target.followsScheduler)).toEqual([true, false, false]);
  });

  test('an unknown context, or a lost credential, is an error that names it', async () => {
    const { env, contexts } = userWithTwo();
    await expect(findTarget({}, { ...env, MESOSCTL_CONTEXT: 'prd' })).rejects.toMatchObject({
      message: "MESOSCTL_CONTEXT: There is no context 'prd'.",
      nextStep: expect.stringContaining("'prod'"),
    });
    rmSync(contexts.get('prod').credential_file);
    await expect(findTarget({}, env)).rejects.toThrow("The credential of the context 'prod' cannot be used");
  });

  test('after the current context is removed, it is the local cluster and not the one that is left', async () => {
    const { env, contexts } = userWithTwo();
    contexts.remove(contexts.get('prod'));
    contexts.add({ name: 'later', master: OTHER });
    expect((await findTarget({}, env)).master).toEqual({ address: '127.0.0.1:5050' });
  });

  test.each([
    [{}, '127.0.0.1:5050', "Commands still go to the context 'prod'. To use this one: mesosctl context use local"],
    [{}, OTHER, `Commands still go to the context 'prod'. To use this one: export MESOS_MASTER=${OTHER}`],
    [{ MESOS_MASTER: OTHER }, OTHER, undefined],
  ])('with %j, a new local cluster at %s says so', (variables, master, words) => {
    expect(howToReach({ name: 'local', master }, { ...userWithTwo().env, ...variables })).toBe(words);
  });
});

describe('the file', () => {
  test('may have a byte order mark, and be a link, which it stays', () => {
    const { contexts, path } = userWithTwo();
    const kept = join(temporaryDirectory(), 'dotfile');
    writeFileSync(kept, `\uFEFF${readFileSync(path, 'utf8')}`);
    rmSync(path);
    symlinkSync(kept, path);
    contexts.use(contexts.get('staging'));
    expect(JSON.parse(readFileSync(kept, 'utf8')).current).toBe('staging');
  });

  test('loses none of the changes that commands make at once, and outlives a lock that a crash has left', async () => {
    const { contexts, env, path } = userWithTwo();
    mkdirSync(`${path}.lock`);
    utimesSync(`${path}.lock`, 0, 0);
    contexts.remove(contexts.get('prod'));
    await Promise.all(['a', 'b', 'c', 'd'].map((name) => cli(['context', 'add', name, `--master=${OTHER}`], { env })));
    expect(
      contexts
        .added()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['a', 'b', 'c', 'd', 'staging']);
  });

  test('is private and versioned, and holds no secret', () => {
    const { path } = userWithTwo();
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ format: 1, current: 'prod' });
    expect(readFileSync(path, 'utf8')).not.toContain('hunter2');
  });

  test.each([
    ['{"format": 1, "contexts": [', 'it is not JSON'],
    ['{"format": 1, "contexts": [null], "logins": []}', 'it is damaged'],
    ['{"format": 1, "contexts": [{"name": "a", "master": 5050}], "logins": []}', 'it is damaged'],
    ['{"format": 2}', 'a newer mesosctl wrote it'],
  ])('%s is refused, and left as it is', (text, why) => {
    const { contexts, path } = userWithTwo();
    writeFileSync(path, text);
    expect(() => contexts.add({ name: 'new', master: OTHER })).toThrow(`Cannot use ${path}: ${why}.`);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });
});

test.each(['local', '', '-x', 'a b', 'a/b', 'x'.repeat(65)])("'%s' cannot be a context's name", (name) => {
  expect(() => parseContextName(name)).toThrow(expect.objectContaining({ exitCode: 2 }));
});

describe('a login', () => {
  const zk = 'zk://127.0.0.1:2181/mesos';

  test('at two masters of one cluster is one context, and the later is used', () => {
    const { env, contexts } = newUser();
    addLogin({ master: PROD, principal: 'ann', zk }, env);
    addLogin({ master: STAGING, principal: 'bob', zk }, env);
    addLogin({ master: OTHER, principal: 'cy' }, env);
    expect(contexts.added().map((context) => reportContext(context, env))).toMatchObject([
      { name: '127.0.0.1', master: zk, current: true, login: { principal: 'bob' } },
      { name: '127.0.0.1-2', master: OTHER, current: false, login: { principal: 'cy' } },
    ]);

    removeLogin(new Logins(env).find(zk), env);
    expect(new Logins(env).all()).toEqual([{ master: OTHER, principal: 'cy' }]);
    expect(contexts.added()).toEqual([{ name: '127.0.0.1-2', master: OTHER }]);
  });

  test('joins the context that its cluster has, and goes with the last that uses it', () => {
    const { env, contexts, path } = userWithTwo();
    const login = { master: PROD, principal: 'ann' };
    expect(addLogin(login, env).name).toBe('prod');
    const [prod, alias] = [contexts.get('prod'), addLogin(login, env, 'alias')];
    expect([loginsLeftBy([prod], env), loginsLeftBy([prod, alias], env)]).toEqual([[], [login]]);

    const folder = join(path, '..', 'logins', '127.0.0.1_1');
    mkdirSync(folder, { recursive: true });
    removeLogin(login, env);
    expect([existsSync(folder), contexts.added().map(({ name }) => name)]).toEqual([false, ['prod', 'staging']]);
  });
});
