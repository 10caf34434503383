// `npm run contract` records what is new. With `-- --check` it writes nothing. Either way it fails if a promise is broken.
import { commandContract } from './commands.js';
import { complaints, merged, readContract, writeContract } from './contract-file.js';
import { jsonContract } from './json-keys.js';
import { routeContract } from './routes.js';

const routes = await routeContract();
const actual = merged(commandContract(), routes, jsonContract(routes));
if (!process.argv.includes('--check')) writeContract(merged(readContract(), actual));

const text = complaints(readContract(), actual);
if (text !== '') {
  process.stderr.write(`${text}\n`);
  process.exitCode = 1;
}
