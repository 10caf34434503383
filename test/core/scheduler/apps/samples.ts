import { readdirSync, readFileSync } from 'node:fs';
import { parseDocument } from '../../../../src/core/documents/read-document.js';
import { fieldOfValue } from '../../../../src/core/documents/value-field.js';
import { checkDefinitions } from '../../../../src/core/scheduler/apps/deployables.js';

const DIRECTORY = new URL('samples/', import.meta.url);

export const SAMPLES = readdirSync(DIRECTORY);
export const sampleField = (name) => parseDocument(readFileSync(new URL(name, DIRECTORY), 'utf8'), name);
export const sample = async (name) => checkDefinitions(await sampleField(name)).definitions[0];
export const check = (value) => checkDefinitions(fieldOfValue(value, 'body'));
export const app = (fields = {}) => ({ id: 'web', cmd: 'serve', ...fields });
export const pair = (request = {}, deploy = {}) => ({
  request: { id: 'web', ...request },
  deploy: { requestId: 'web', id: '1', command: 'serve', ...deploy },
});
