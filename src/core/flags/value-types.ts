// The kinds of value that a daemon's flag can take.
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { isObject } from '../runtime/collections.js';
import { messageOf } from '../runtime/errors.js';
import { PORT_MAX } from './addresses.js';
import { badValue } from './bad-value.js';
import { nearest, suggesting } from './nearest.js';
import { formatDuration, parseDuration, parseSize } from './units.js';

export interface ValueType<T> {
  /** Stands for the value in help. A boolean, which needs no value, has none. */
  readonly placeholder?: string;
  /** `file://PATH` stands for that path. With any other flag it stands for what the file holds. */
  readonly isPath?: true;
  /** `textOf` gives another flag's text, for a value whose meaning depends on it. */
  parse(text: string, textOf: (flag: string) => string | undefined): T;
  /** How Mesos would print it, where that is not how it was typed. */
  format?(value: T): string;
}

export const text: ValueType<string> = { placeholder: 'TEXT', parse: (value) => value };

/** JSON, or the path of a file. The daemon reads it as it starts, so that an error can name the line. */
export const document: ValueType<string> = {
  placeholder: 'JSON|FILE',
  isPath: true,
  parse(value) {
    if (value.trim() === '') throw badValue('It is empty.', 'Give JSON or the path of a file, or leave the flag out.');
    return value.trimStart().startsWith('{') ? value.trim() : resolve(value);
  },
  format: (value) => value,
};

export const boolean: ValueType<boolean> = {
  parse(value) {
    if (value === 'true' || value === '1') return true;
    if (value === 'false' || value === '0') return false;
    throw badValue(`'${value}' is not a boolean.`, 'Give true or false.');
  },
  format: String,
};

export function integer(least: number, most = Number.MAX_SAFE_INTEGER): ValueType<number> {
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return {
    placeholder: 'N',
    parse(value) {
      if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
      throw badValue(`'${value}' is not a valid number here.`, `Give a whole number, ${range}.`);
    },
  };
}

export const count = integer(0);

/** 0 stands for any free port. */
export const port: ValueType<number> = { ...integer(0, PORT_MAX), placeholder: 'PORT' };

export const fixedPort: ValueType<number> = { ...integer(1, PORT_MAX), placeholder: 'PORT' };

/** A number, or a percentage. */
export const fraction: ValueType<number> = {
  placeholder: 'N',
  parse(value) {
    if (/^\d*\.?\d+%?$/.test(value)) return Number.parseFloat(value) / (value.endsWith('%') ? 100 : 1);
    throw badValue(`'${value}' is not a number.`, 'Give a number such as 0.5, or a percentage such as 50%.');
  },
};

export const share: ValueType<number> = {
  ...fraction,
  parse(value, textOf) {
    const parsed = fraction.parse(value, textOf);
    if (parsed <= 1) return parsed;
    throw badValue(`'${value}' is more than the whole.`, 'Give a number from 0 to 1, or a percentage such as 10%.');
  },
};

export const size: ValueType<number> = { placeholder: 'SIZE', parse: parseSize };

export const duration: ValueType<number> = { placeholder: 'DURATION', parse: parseDuration, format: formatDuration };

export const positiveDuration: ValueType<number> = {
  ...duration,
  parse(value) {
    const parsed = parseDuration(value);
    if (parsed > 0) return parsed;
    throw badValue('It cannot be zero.', 'Give a duration such as 500ms, 30secs or 5mins.');
  },
};

export const ipAddress: ValueType<string> = {
  placeholder: 'IP',
  parse(value) {
    if (isIP(value) !== 0) return value;
    throw badValue(`'${value}' is not an IP address.`, 'Give an address such as 127.0.0.1. A name goes in --hostname.');
  },
};

export const hostname: ValueType<string> = {
  placeholder: 'NAME',
  parse(value) {
    if (/^[\w.-]+$/.test(value) || isIP(value) !== 0) return value;
    throw badValue(`'${value}' is not a host name.`, 'Give a name such as node1.example.com, or an IP address.');
  },
};

/** Made absolute. */
export const directory: ValueType<string> = {
  placeholder: 'DIR',
  isPath: true,
  parse(value) {
    if (value !== '') return resolve(value);
    throw badValue('The path is empty.', 'Give a directory, such as /var/lib/mesos.');
  },
  format: (value) => value,
};

export function oneOf<const Choice extends string>(...choices: Choice[]): ValueType<Choice> {
  return {
    placeholder: choices.join('|'),
    parse(value) {
      const choice = choices.find((each) => each.toLowerCase() === value.toLowerCase());
      if (choice !== undefined) return choice;
      throw badValue(
        `'${value}' is not a choice.`,
        suggesting(nearest(value, choices), `Give one of ${choices.join(', ')}.`),
      );
    },
    format: (value) => value,
  };
}

export function listOf<T>(item: ValueType<T>): ValueType<readonly T[]> {
  return {
    placeholder: 'LIST',
    parse: (value, textOf) =>
      value.split(',').flatMap((each) => (each.trim() ? [item.parse(each.trim(), textOf)] : [])),
  };
}

export const environment: ValueType<Readonly<Record<string, string>>> = {
  placeholder: 'JSON',
  parse(value) {
    const rightForm = 'Give a JSON object of strings, such as {"PATH": "/usr/bin:/bin"}, or file:///path/to/one.';
    let parsed: unknown;
    try {
      parsed = JSON.parse(value);
    } catch (error) {
      throw badValue(`This is not JSON: ${messageOf(error)}.`, rightForm);
    }
    if (!isObject(parsed)) throw badValue('This is not an object.', rightForm);
    const [name] = Object.entries(parsed).find(([, each]) => typeof each !== 'string') ?? [];
    if (name !== undefined) throw badValue(`The value of ${name} is not a string.`, rightForm);
    return parsed as Record<string, string>;
  },
};
