import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Kind } from '../../../src/core/resources/kind.js';
import { parseNotation as r } from '../../../src/core/resources/notation-parser.js';
import { Resources } from '../../../src/core/resources/resources.js';
import { ancestorRoles, isStrictSubrole, roleProblem } from '../../../src/core/resources/roles.js';
import { anyResource, anyResources, anyScalar, resourcesOf } from '../../support/arbitrary-resources.js';

const sorted = (resources) => String(resources).split('; ').sort();
const expectSame = (a, b) => expect(sorted(a)).toEqual(sorted(b));

describe('the algebra', () => {
  test('addition is commutative and associative', () => {
    fc.assert(
      fc.property(anyResources, anyResources, anyResources, (a, b, c) => {
        expectSame(a.plus(b), b.plus(a));
        expectSame(a.plus(b).plus(c), Resources.sum([a, b.plus(c)]));
      }),
    );
  });

  test('a sum contains its parts, and a difference is contained', () => {
    fc.assert(
      fc.property(anyResources, anyResources, (a, b) => {
        expect(a.plus(b).contains(b)).toBe(true);
        expect(a.contains(a.minus(b))).toBe(true);
        expect(a.contains(b)).toBe(b.minus(a).isEmpty);
        expect(a.equals(b)).toBe(String(sorted(a)) === String(sorted(b)));
      }),
    );
  });

  test('what is taken and given back restores the whole', () => {
    fc.assert(
      fc.property(anyResources, anyResources, (total, wanted) => {
        const taken = total.intersection(wanted);
        expect(wanted.contains(taken)).toBe(true);
        expectSame(total.minus(taken).plus(taken), total);
        expect(total.minus(taken).plus(taken).equals(total)).toBe(true);
      }),
    );
  });

  test('subtraction undoes the addition of scalars exactly', () => {
    fc.assert(
      fc.property(resourcesOf(anyScalar), resourcesOf(anyScalar), (a, b) => {
        expectSame(a.plus(b).minus(b), a);
      }),
    );
    expect(r('cpus:0.1').plus(r('cpus:0.2')).equals(r('cpus:0.3'))).toBe(true);
  });

  test('a collection built at once is the sum of its items', () => {
    fc.assert(
      fc.property(fc.array(anyResource, { maxLength: 60, size: 'max' }), (items) => {
        const oneByOne = items.reduce((sum, item) => sum.plus(Resources.of([item])), Resources.EMPTY);
        expect(String(Resources.of(items))).toBe(String(oneByOne));
      }),
    );
  });

  test('allocation and grouping lose nothing', () => {
    fc.assert(
      fc.property(anyResources, (a) => {
        expectSame(a.allocatedTo('ops').unallocated(), a.unallocated());
        expectSame(Resources.sum([a.unreserved(), ...a.byReservedRole().values()]), a);
        expectSame(Resources.sum(a.allocatedTo('ops').byAllocationRole().values()), a.allocatedTo('ops'));
      }),
    );
  });

  test('an operation that changes nothing returns the same object', () => {
    const a = r('cpus:1; ports:[1-5]');
    const results = [a.plus(Resources.EMPTY), a.minus(r('mem:1; ports:[7-9]')), a.unallocated(), a.unreserved()];
    for (const result of [...results, a.allocatableTo('eng'), Resources.sum([a])]) expect(result).toBe(a);
  });
});

describe('indivisible resources', () => {
  test.each(['disk[v1:data]', 'disk[MOUNT:/mnt]', 'disk[BLOCK]', 'disk[RAW(lvm,r1,)]', 'disk[v1:data]<SHARED>'])(
    '%s is used whole or not at all',
    (kind) => {
      const [whole, half] = [r(`${kind}:10`), r(`${kind}:5`)];
      expect(whole.contains(half)).toBe(false);
      expect(whole.minus(half)).toBe(whole);
      expect(half.plus(half).contains(whole)).toBe(false);
      expect(whole.minus(r(`${kind}:10`)).isEmpty).toBe(true);
    },
  );

  test('a PATH disk can be split', () => {
    expect(String(r('disk[PATH:/a]:10').minus(r('disk[PATH:/a]:4')))).toBe('disk[PATH:/a]:6');
  });

  test('copies of a shared volume are counted, but its size only once', () => {
    const volume = r('disk[v1:data]<SHARED>:10');
    expect(String(volume.plus(volume))).toBe('disk[v1:data]<SHARED>:10<2>');
    expect(volume.plus(volume).scalar('disk')).toBe(10_000);
  });

  test('where a volume is mounted is no part of its identity', () => {
    expect(r('disk[v1:here]:10').equals(r('disk[v1:there]:10'))).toBe(true);
    expect(String(r('disk[v1:there]:10').allocatedTo('a'))).toBe('disk(allocated: a)[v1:there]:10');
  });
});

describe('kinds', () => {
  const cpus = { name: 'cpus', type: 'SCALAR' };

  test('are shared, unless they carry unknown fields', () => {
    expect(Kind.of({ ...cpus, allocationRole: 'a' })).toBe(Kind.of(cpus).allocatedTo('a'));
    const opaque = Kind.of({ ...cpus, opaque: Uint8Array.of(1) });
    expect(opaque.key).toBe(Kind.of(cpus).key);
    expect(opaque.allocatedTo('a').opaque).toEqual(Uint8Array.of(1));
    expect(Kind.of(cpus).allocatedTo('a').opaque).toBeUndefined();
  });

  test('keep their identity when the caches overflow', () => {
    const before = r('cpus(allocated: a):1');
    const many = r(Array.from({ length: 10_000 }, (_, n) => `r${n}(allocated: a):1`).join('; '));
    expect(many.plus(before).minus(many).equals(r('cpus(allocated: a):1'))).toBe(true);
  });

  test('ignore the order of reservation labels', () => {
    expect(r('cpus(eng, {a: 1, b: 2}):1').equals(r('cpus(eng, {b: 2, a: 1}):1'))).toBe(true);
  });

  test('go to the reserved role and the roles beneath it', () => {
    const all = r('cpus:1; cpus(eng):2; cpus(eng/web):4; cpus(engine):8');
    const cpusFor = (role) => all.allocatableTo(role).scalar('cpus') / 1000;
    expect(['*', 'eng', 'eng/web/eu', 'engine'].map(cpusFor)).toEqual([1, 3, 7, 9]);
  });
});

describe('roles', () => {
  test.each(['*', 'a', 'a/b.c', 'a-b', '...', 'a*'])('%j is valid', (role) => {
    expect(roleProblem(role)).toBeUndefined();
  });

  test.each(['', '/a', 'a/', 'a//b', '.', 'a/..', 'a/*', '-a', 'a/-b', 'a b', 'a\x7f'])('%j is not', (role) => {
    expect(roleProblem(role)).toMatch(/^Role/);
  });

  test('have ancestors', () => {
    expect(ancestorRoles('a/b/c')).toEqual(['a/b', 'a']);
    expect(['a/b', 'a', 'ab'].map((role) => isStrictSubrole(role, 'a'))).toEqual([true, false, false]);
  });
});
