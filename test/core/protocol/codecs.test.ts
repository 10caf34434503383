import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, test } from 'vitest';
import { fromJson } from '../../../src/core/protocol/json/read.js';
import { schemas } from '../../../src/core/protocol/json/schemas.js';
import { toJson } from '../../../src/core/protocol/json/write.js';
import { MalformedError, VALUES_PER_MESSAGE_MAX } from '../../../src/core/protocol/malformed.js';
import { deserialize, JSON_TYPE, PROTOBUF_TYPE } from '../../../src/core/protocol/media-types.js';
import { decode, encode } from '../../../src/core/protocol/protobuf.js';
import { valueOf } from '../../support/arbitrary-messages.js';

function forEveryMessage(check) {
  const names = Object.keys(schemas().messages);
  let turn = 0;
  const property = fc.property(fc.gen(), (generate) => {
    const name = names[turn++ % names.length];
    check(name, valueOf(name, 0, generate));
  });
  fc.assert(property, { numRuns: names.length, endOnFailure: true });
}

describe('protobuf', () => {
  test("every message comes back the same, and is written as protobufjs's own codec writes it", () => {
    const root = new protobuf.Root();
    root.resolvePath = (_importer, path) => `proto/${path}`;
    root.loadSync(
      readdirSync('proto', { recursive: true }).filter((path) => path.endsWith('.proto')),
      { keepCase: true },
    );
    forEveryMessage((name, message) => {
      const bytes = encode(name, message);
      expect(decode(name, bytes)).toEqual(message);
      // protobufjs keeps one member of a oneof, and resolves one name in UpdateSlaveMessage differently from protoc.
      if (
        /Constraint|Capability|UpdateSlave/.test(name) ||
        /constraint|csi_volume|volume_capability/.test(toJson(name, message))
      )
        return;
      const reference = root.lookupType(name);
      expect(Buffer.from(reference.encode(reference.decode(bytes)).finish()).toString('hex')).toBe(
        bytes.toString('hex'),
      );
    });
  });

  test('fields and enum values that we do not know are passed on', () => {
    const known = encode('mesos.v1.TaskStatus', { task_id: { value: 't' }, state: 'TASK_FAILED' });
    const futureReason = Buffer.of(0x50, 99);
    const futureField = Buffer.of(0xa2, 0x06, 2, 0x68, 0x69);
    const bytes = Buffer.concat([known, futureReason, futureField]);
    const status = decode('mesos.v1.TaskStatus', bytes);
    expect(status.reason).toBeUndefined();
    expect(encode('mesos.v1.TaskStatus', status)).toEqual(bytes);
  });

  test('packed numbers are read, and a map key cannot reach the prototype', () => {
    expect(decode('mesos.v1.HealthCheck.HTTPCheckInfo', Buffer.of(8, 80, 0x22, 2, 1, 2)).statuses).toEqual([1, 2]);
    const config = fromJson('mesos.v1.quota.QuotaConfig', '{"role":"r","limits":{"__proto__":{"value":1}}}');
    const { limits } = decode('mesos.v1.quota.QuotaConfig', encode('mesos.v1.quota.QuotaConfig', config));
    expect(Object.entries(limits)).toEqual([['__proto__', { value: 1 }]]);
  });

  test('a missing required field, and nesting without end, are refused', () => {
    expect(() => decode('mesos.v1.TaskID', Buffer.of())).toThrow('Missing required fields: value');
    let container = { value: 'c' };
    for (let depth = 0; depth < 200; depth++) container = { value: 'c', parent: container };
    expect(() => decode('mesos.v1.ContainerID', encode('mesos.v1.ContainerID', container))).toThrow('100 levels deep');
  });

  test('damaged bytes give a message or a MalformedError, and nothing else', () => {
    fc.assert(
      fc.property(fc.gen(), fc.nat(), fc.nat(255), (generate, position, byte) => {
        const bytes = encode('mesos.v1.TaskInfo', valueOf('mesos.v1.TaskInfo', 1, generate));
        bytes[position % bytes.length] = byte;
        let outcome;
        try {
          outcome = encode('mesos.v1.TaskInfo', decode('mesos.v1.TaskInfo', bytes));
        } catch (error) {
          outcome = error;
        }
        expect(Buffer.isBuffer(outcome) || outcome instanceof MalformedError).toBe(true);
      }),
    );
  });
});

describe("Mesos's JSON", () => {
  test('every message comes back the same', () => {
    forEveryMessage((name, message) => expect(fromJson(name, toJson(name, message))).toEqual(message));
  });

  test.each([
    ['mesos.v1.CommandInfo', { arguments: [] }, '{"shell":true}'],
    [
      'mesos.v1.FrameworkInfo',
      { user: '', name: 'a\nb' },
      '{"user":"","name":"a\\nb","failover_timeout":0,"checkpoint":false}',
    ],
    ['mesos.v1.TimeInfo', { nanoseconds: 1798190914161268001n }, '{"nanoseconds":1798190914161268001}'],
    ['mesos.v1.Value.Scalar', { value: Infinity }, '{"value":"Infinity"}'],
    ['mesos.v1.UUID', { value: Uint8Array.of(251, 255) }, '{"value":"+/8="}'],
  ])('writes %s', (name, message, text) => {
    expect(toJson(name, message)).toBe(text);
  });

  test.each([
    [
      'mesos.v1.CommandInfo',
      '{"shell":"false","arguments":"one","user":null,"outputFile":1}',
      { shell: false, arguments: ['one'] },
    ],
    ['mesos.v1.Value.Range', '{"begin":"7","end":9.9}', { begin: 7, end: 9 }],
    ['mesos.v1.Label', '{"key":"\\\\\\"12345678901234567890 [[["}', { key: '\\"12345678901234567890 [[[' }],
    ['mesos.v1.FrameworkInfo.Capability', '{"type":"FROM_THE_FUTURE"}', {}],
  ])('reads %s %s', (name, text, message) => {
    expect(fromJson(name, text)).toEqual(message);
  });

  test.each([
    ['{"task_id":{}}', 'Missing required fields: task_id.value, state'],
    ['{"task_id":{"value":"t"},"state":1}', "for field 'state', not 1"],
    ['{"task_id":{"value":"t"},"state":"NAPPING"}', 'Expecting one of TASK_'],
    ['{"task_id":{"value":7}}', "for field 'task_id.value'"],
    ['{"uuid":"not base64!"}', 'base64'],
    ['[]', 'Expecting a JSON object'],
    ['{"task_id":', 'Not valid JSON'],
    ['['.repeat(100_000), '100 levels deep'],
  ])('refuses case %#', (text, expected) => {
    expect(() => fromJson('mesos.v1.TaskStatus', text)).toThrow(expected);
  });
});

test('a daemon refuses millions of tiny values, in either encoding', () => {
  const bodies = {
    [JSON_TYPE]: Buffer.from(`{"offer_ids":[${'{},'.repeat(VALUES_PER_MESSAGE_MAX / 2)}{}]}`),
    [PROTOBUF_TYPE]: Buffer.alloc(2 * VALUES_PER_MESSAGE_MAX + 2, Buffer.of(0x1a, 0)),
  };
  for (const [type, body] of Object.entries(bodies)) {
    expect(() => deserialize(type, 'mesos.v1.scheduler.Call.Accept', body)).toThrow('Send fewer at a time');
  }
});
