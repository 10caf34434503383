import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { FILES_GUARD_URI } from '../../../../src/core/net/file-set.js';
import { zipOf } from '../../../support/archives.js';
import { cpus, startScene, taskInfo } from '../scripted-master.js';

async function startServer(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, response });
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { requests, host, url: (path) => `http://${host}${path}` };
}

const fetching = (id, uris, value = 'true', fields = {}) => taskInfo(id, '', { command: { value, uris }, ...fields });

async function outputOf(scene, id, uris, script) {
  scene.master.run(fetching(id, uris, script));
  expect(await scene.master.end(id)).toMatchObject({ state: 'TASK_FINISHED' });
  return readFileSync(`${scene.sandbox(id)}/stdout`, 'utf8');
}

test('fetches every kind of URI, and unpacks every kind of archive', async () => {
  const scene = await startScene('--frameworks_home=/');
  const script = `for kind in tar tgz tar.bz2 txz; do mkdir $kind; echo $kind > $kind/f; chmod 750 $kind/f; ln -s f $kind/l; done
    ln tar/f tar/hard; for kind in tar tgz tar.bz2 txz; do tar caf a.$kind $kind; done
    echo plain | gzip > plain.gz; echo 'echo ran' > go`;
  execSync(script, { cwd: scene.directory });
  const zip = zipOf({ path: 'zip/f', text: 'zip\n', mode: 0o100750 }, { path: 'zip/l', text: 'f', mode: 0o120777 });
  writeFileSync(scene.file('a.zip'), zip);
  const other = await startServer((request, response) => response.end(readFileSync(scene.file(request.url))));
  const server = await startServer(({ url }, response) =>
    response.writeHead(302, { location: url === '/a.tgz' ? '/moved' : other.url('/a.tgz') }).end(),
  );
  const uris = [
    { value: `http://me:secret@${server.host}/a.tgz` },
    { value: `file://${scene.file('a.tar')}` },
    { value: scene.file('a.tar.bz2').slice(1) },
    ...['a.txz', 'a.zip', 'plain.gz'].map((name) => ({ value: scene.file(name) })),
    { value: other.url('/go'), executable: true, output_file: 'bin/start' },
    { value: scene.file('plain.gz'), extract: false, output_file: 'packed.gz' },
  ];
  const check = 'cat */l tar/hard plain; bin/start; stat -c %a zip/f tgz/f; ls packed* a.tgz';
  expect((await outputOf(scene, 't', uris, `export LC_ALL=C; ${check}`)).split('\n').toSorted()).toEqual(
    ' 750 750 a.tgz packed.gz plain ran tar tar tar.bz2 tgz txz zip'.split(' '),
  );
  expect(server.requests.map(({ authorization }) => authorization)).toEqual(
    Array(2).fill(`Basic ${btoa('me:secret')}`),
  );
  expect(other.requests[0].authorization).toBeUndefined();
  expect(scene.lines.join('\n')).not.toContain('secret');
});

test('a bad URI fails its task with the cause', async () => {
  const scene = await startScene();
  const server = await startServer(({ url }, response) => {
    if (url === '/loop') response.writeHead(301, { location: url }).end();
    if (url === '/local') response.writeHead(301, { location: `file://${scene.file('bomb.gz')}` }).end();
    if (url === '/absent') response.writeHead(404).end();
    if (url === '/short') response.writeHead(200, { 'content-length': 9 }).write('x', () => response.destroy());
  });
  execSync('head -c 3M /dev/zero | gzip > bomb.gz; mkfifo fifo', { cwd: scene.directory });
  const cases = [
    [{ value: `http://me:secret@${server.host}/absent` }, /'http:\/\/me:\*\*\*@.*HTTP return code 404$/],
    [{ value: server.url('/loop') }, /more than 20 redirects/],
    [{ value: server.url('/local') }, /refused a redirect to file:/],
    [{ value: server.url('/short'), cache: true }, /closed before the end/],
    [{ value: scene.file('fifo') }, /not a regular file/],
    [{ value: scene.file('bomb.gz') }, /over the task's disk limit of 2MB/],
    [{ value: scene.file('bomb.gz'), output_file: '../x' }, /leads outside the sandbox/],
    [{ value: FILES_GUARD_URI }, /ENOTDIR/],
  ];
  const resources = [cpus(0.1), { ...cpus(2), name: 'disk' }];
  for (const [index, [uri]] of cases.entries()) scene.master.run(fetching(`t${index}`, [uri], 'true', { resources }));
  for (const [index, [, cause]] of cases.entries()) {
    const expected = { reason: 'REASON_CONTAINER_LAUNCH_FAILED', message: expect.stringMatching(cause) };
    expect(await scene.master.end(`t${index}`)).toMatchObject(expected);
  }
  const metrics = await scene.json('/metrics/snapshot');
  expect(metrics['containerizer/fetcher/task_fetches_failed']).toBe(cases.length);
  expect(metrics['containerizer/fetcher/cache_size_used_bytes']).toBe(0);
});

test('a download that stalls fails its task', async () => {
  const scene = await startScene('--fetcher_stall_timeout=200ms');
  const server = await startServer((_request, response) => response.write('some'));
  scene.master.run(fetching('t', [{ value: server.url('/stall') }]));
  expect(await scene.master.end('t')).toMatchObject({
    reason: 'REASON_CONTAINER_LAUNCH_FAILED',
    message: expect.stringContaining('nothing came for 200ms'),
  });
});

test('simultaneous tasks share a download, one too large passes the cache by, and a restart clears only our files', async () => {
  const scene = await startScene('--fetcher_cache_size=10B');
  const server = await startServer(({ url }, response) => url === '/big' && response.end('x'.repeat(11)));
  const uris = [{ value: server.url('/small'), cache: true }];
  const outputs = Promise.all(['a', 'b'].map((id) => outputOf(scene, id, uris, 'cat small; echo more >> small')));
  await expect.poll(() => server.requests.length).toBe(1);
  server.requests[0].response.end('hello');
  expect(await outputs).toEqual(['hello', 'hello']);
  expect(await outputOf(scene, 'c', [...uris, { value: server.url('/big'), cache: true }], 'cat small big')).toBe(
    `hello${'x'.repeat(11)}`,
  );
  expect(server.requests.filter(({ url }) => url === '/small')).toHaveLength(1);
  expect(await scene.json('/metrics/snapshot')).toMatchObject({
    'containerizer/fetcher/cache_size_total_bytes': 10,
    'containerizer/fetcher/cache_size_used_bytes': 5,
    'containerizer/fetcher/task_fetches_succeeded': 3,
  });
  writeFileSync(`${scene.workDir}/meta/fetcher/theirs`, '');
  await scene.restart();
  expect(readdirSync(`${scene.workDir}/meta/fetcher`)).toEqual(['theirs']);
});

test('a kill ends a fetch, and a restart repeats one', async () => {
  const scene = await startScene();
  const server = await startServer((_request, response) => response.write('part '));
  scene.master.run(fetching('killed', [{ value: server.url('/f') }]));
  await expect.poll(() => server.requests.length).toBe(1);
  scene.master.kill('killed');
  expect((await scene.master.end('killed')).state).toBe('TASK_KILLED');
  await expect.poll(() => server.requests[0].response.destroyed).toBe(true);

  mkdirSync(scene.file('d'));
  execSync('echo inside > d/f; ln -s f d/l; chmod 555 d; tar cf a.tar d; chmod 755 d', { cwd: scene.directory });
  const uris = [{ value: scene.file('a.tar') }, { value: server.url('/f') }];
  scene.master.run(fetching('again', uris, 'cat f d/l'), { checkpoint: true });
  await expect.poll(() => existsSync(`${scene.sandbox('again')}/f`)).toBe(true);
  await scene.restart();
  await expect.poll(() => server.requests.length).toBe(3);
  server.requests[2].response.end('whole ');
  expect((await scene.master.end('again')).state).toBe('TASK_FINISHED');
  expect(readFileSync(`${scene.sandbox('again')}/stdout`, 'utf8')).toBe('part whole inside\n');
});
