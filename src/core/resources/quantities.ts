import { milliOf } from './resource.js';
import type { Resources } from './resources.js';

/** A running total of scalars by name, in thousandths, whatever their reservations. It holds no zeros. */
export class Quantities extends Map<string, number> {
  static of(resources: Resources): Quantities {
    const quantities = new Quantities();
    quantities.add(resources);
    return quantities;
  }

  amount(name: string): number {
    return this.get(name) ?? 0;
  }

  add({ items }: Resources): void {
    for (const item of items) this.adjust(item.kind.name, milliOf(item));
  }

  subtract({ items }: Resources): void {
    for (const item of items) this.adjust(item.kind.name, -milliOf(item));
  }

  adjust(name: string, change: number): void {
    if (change === 0) return;
    const amount = this.amount(name) + change;
    if (amount > 0) this.set(name, amount);
    else this.delete(name);
  }
}
