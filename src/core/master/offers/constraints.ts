// The agents that a framework wants offers of, by role. Anything invalid throws a `MalformedError`.
import type { AgentTest } from '../../allocator/profiles.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { AgentInfo, scheduler } from '../../protocol/messages.js';
import { compilePatterns, type TextTest } from './constraint-patterns.js';

const CONSTRAINTS_MAX = 10_000;

/** Text tests say nothing of a number or a range, so such an attribute passes them all. */
const NOT_TEXT = Symbol('not text');
type Found = string | typeof NOT_TEXT | undefined;
type Predicate = (found: Found) => boolean;
type Patterns = ReadonlyMap<string, TextTest>;

function selectorOf({
  attribute_name,
  pseudoattribute_type,
}: scheduler.AttributeConstraint.Selector): (agent: AgentInfo) => Found {
  if (pseudoattribute_type === 'HOSTNAME') return ({ hostname }) => hostname;
  if (pseudoattribute_type === 'REGION') return ({ domain }) => domain?.fault_domain?.region.name;
  if (pseudoattribute_type === 'ZONE') return ({ domain }) => domain?.fault_domain?.zone.name;
  if (attribute_name === undefined)
    throw new MalformedError("A selector needs an 'attribute_name' or a known 'pseudoattribute_type'");
  return ({ attributes }) => {
    const attribute = attributes?.find(({ name }) => name === attribute_name);
    return attribute && (attribute.type === 'TEXT' ? (attribute.text?.value ?? '') : NOT_TEXT);
  };
}

function onText(test: TextTest, wanted: boolean): Predicate {
  return (found) => found === NOT_TEXT || (found !== undefined && test(found)) === wanted;
}

function predicateOf(predicate: scheduler.AttributeConstraint.Predicate, patterns: Patterns): Predicate {
  const { exists, not_exists, text_equals, text_not_equals, text_matches, text_not_matches } = predicate;
  if (exists || not_exists) return (found) => (found !== undefined) === (exists !== undefined);
  const equality = text_equals ?? text_not_equals;
  if (equality) return onText((text) => text === equality.value, equality === text_equals);
  const match = text_matches ?? text_not_matches;
  const matches = match && patterns.get(match.regex);
  if (matches) return onText(matches, match === text_matches);
  throw new MalformedError('Unknown predicate type');
}

/** An agent passes if it meets every constraint of some group. Each answer is kept until the agent's description changes. */
function testOf(
  role: string,
  { groups = [] }: scheduler.OfferConstraints.RoleConstraints,
  patterns: Patterns,
): AgentTest {
  if (groups.length === 0 || groups.some((group) => !group.attribute_constraints?.length)) {
    throw new MalformedError(
      `The offer constraints of role '${role}' need at least one group, and no group may be empty`,
    );
  }
  const compiled = groups.map(({ attribute_constraints = [] }) =>
    attribute_constraints.map(({ selector, predicate }) => ({
      select: selectorOf(selector),
      holds: predicateOf(predicate, patterns),
    })),
  );
  const answers = new WeakMap<AgentInfo, boolean>();
  return (agent) => {
    const passes =
      answers.get(agent) ?? compiled.some((group) => group.every(({ select, holds }) => holds(select(agent))));
    answers.set(agent, passes);
    return passes;
  };
}

export function compileOfferConstraints(
  { role_constraints = {} }: scheduler.OfferConstraints = {},
  programSizeMax: number,
): Map<string, AgentTest> {
  const all = Object.values(role_constraints)
    .flatMap(({ groups = [] }) => groups)
    .flatMap(({ attribute_constraints = [] }) => attribute_constraints);
  if (all.length > CONSTRAINTS_MAX)
    throw new MalformedError(`A framework may have at most ${CONSTRAINTS_MAX} offer constraints, not ${all.length}`);
  const sources = all.flatMap(({ predicate }) => (predicate.text_matches ?? predicate.text_not_matches)?.regex ?? []);
  const patterns = compilePatterns(new Set(sources), programSizeMax);
  return new Map(
    Object.entries(role_constraints).map(([role, constraints]) => [role, testOf(role, constraints, patterns)]),
  );
}
