// The regular expressions in one framework's offer constraints, bounded in what they cost to compile and to match.
import { MalformedError } from '../../protocol/malformed.js';
import { messageOf } from '../../runtime/errors.js';
import { compileLinearRegex, compileWithin, type LinearRegex } from '../../runtime/linear-regex.js';

const CHARACTERS_MAX = 1024;
/** Every pattern may be tried on every agent. A larger limit on one program raises this too. */
const TOTAL_PROGRAM_SIZE_MAX = 2000;
/** Ordinary patterns of that total take a few milliseconds. */
const COMPILE_MILLISECONDS_MAX = 500;
const REMEMBERED_MAX = 64;

export type TextTest = (text: string) => boolean;

function compile(pattern: string, programSizeMax: number): LinearRegex {
  if (pattern.length > CHARACTERS_MAX)
    throw new MalformedError(`A regex may have at most ${CHARACTERS_MAX} characters`);
  try {
    const regex = compileLinearRegex(pattern);
    if (regex.programSize() <= programSizeMax) return regex;
    throw new Error(
      `it is too complex: program size of ${regex.programSize()} is larger than maximum of ${programSizeMax} allowed`,
    );
  } catch (error) {
    throw new MalformedError(`Failed to construct regex from pattern '${pattern}': ${messageOf(error)}`);
  }
}

/** Many constraints may put one pattern to the same few attributes of an agent. */
function remembering(regex: LinearRegex): TextTest {
  const answers = new Map<string, boolean>();
  return (text) => {
    const known = answers.get(text);
    if (known !== undefined) return known;
    if (answers.size >= REMEMBERED_MAX) answers.clear();
    const answer = regex.matches(text);
    answers.set(text, answer);
    return answer;
  };
}

function compileAll(patterns: ReadonlySet<string>, programSizeMax: number): Map<string, TextTest> {
  const tests = new Map<string, TextTest>();
  const totalMax = Math.max(TOTAL_PROGRAM_SIZE_MAX, programSizeMax);
  let total = 0;
  for (const pattern of patterns) {
    const regex = compile(pattern, programSizeMax);
    total += regex.programSize();
    if (total > totalMax)
      throw new MalformedError(`The ${patterns.size} different regexes have a total program size of over ${totalMax}`);
    tests.set(pattern, remembering(regex));
  }
  return tests;
}

/** By pattern. Throws a `MalformedError`. */
export function compilePatterns(patterns: ReadonlySet<string>, programSizeMax: number): ReadonlyMap<string, TextTest> {
  if (patterns.size === 0) return new Map();
  const tests = compileWithin(COMPILE_MILLISECONDS_MAX, () => compileAll(patterns, programSizeMax));
  if (tests) return tests;
  throw new MalformedError(`The regexes took over ${COMPILE_MILLISECONDS_MAX} ms to compile. Use simpler ones`);
}
