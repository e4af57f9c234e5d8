import { Random } from "../support/random.js";
import type { Json } from "./json.js";

export class Dice extends Random {
  several<T>(min: number, max: number, make: (position: number) => T): T[] {
    return Array.from({ length: this.int(min, max) }, (_, position) => make(position));
  }

  /** Takes each option with this probability, and then one of its values. */
  options(choices: Record<string, readonly Json[]>, probability = 0.25): Json {
    const taken = Object.entries(choices).filter(([, values]) => values.length > 0 && this.chance(probability));
    return Object.fromEntries(taken.map(([name, values]) => [name, this.pick(values)]));
  }
}
