// The shapes that both formats have.
import { badValue } from '../../../flags/bad-value.js';
import { roleProblem } from '../../../resources/roles.js';
import { PORT_MAX } from '../app.js';
import { INSTANCES_MAX } from '../deployable.js';
import { checkTimeZone } from '../schedule.js';
import { amount, boolean, count, either, type Fields, list, map, name, object, refused, text, word } from './shapes.js';

const RETRIES_MAX = 1000;
export const SECONDS_MAX = 10 * 365 * 24 * 60 * 60;

export const port = count({ most: PORT_MAX });
export const instances = count({ most: INSTANCES_MAX });
export const retries = count({ most: RETRIES_MAX });
export const priority = amount({ least: 0.001, most: 1 });
export const seconds = amount({ most: SECONDS_MAX });
export const someSeconds = amount({ least: 0.01, most: SECONDS_MAX });
export const timeZone = name(checkTimeZone);

export const role = name((value) => {
  const problem = roleProblem(value);
  if (problem) throw badValue(`${problem}.`, "Name a role such as 'web' or 'eng/web'.");
});

/** For a request of Singularity's, or a submitted task. */
export const plainName = name((value) => {
  if (!/^\/?\w[\w.-]{0,99}$/.test(value))
    throw badValue(`'${value}' cannot be a name.`, "Use at most 100 letters, digits, '_', '.' and '-'.");
});

export const secret = refused('Secrets are not supported.', 'Fetch the value as a file, or put it in the environment.');
export const environment = map(either(secret, text));

export const fetched = list(
  either(
    object({ uri: name(), extract: boolean, executable: boolean, cache: boolean, destPath: name() }, ['uri']),
    name(),
  ),
);

export const pairs = list(object({ key: name(), value: text }, ['key']));

export const containerType = word(['DOCKER', 'MESOS']);
export const volumeMode = word(['RW', 'RO']);
export const DOCKER_FIELDS: Fields = { image: name(), privileged: boolean, forcePullImage: boolean };
export const OWN_ADDRESS = 'A task cannot have an address of its own. Use the host or the bridge network.';
export const ipPerTask = refused('IP-per-task is not supported.', OWN_ADDRESS);
