import { expect, test } from 'vitest';
import { CASES, startShell } from '../ui/completion/shell-session.js';

test.each(['zsh', 'fish'])('Tab in %s completes odd names, values, files and directories', async (shell) => {
  const complete = await startShell(shell);
  for (const [keys, word] of CASES) expect([keys, (await complete(keys)).at(-1)]).toEqual([keys, word]);
  expect((await complete('mesosctl agent start --work_dir wo\t')).at(-1)).toMatch(/^work-dir\/?$/);
});
