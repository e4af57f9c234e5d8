import type { Plan } from "../../../../node/search/plan.js";
import type { SortKey } from "../../../../node/search/sort.js";
import type { Random } from "../../../support/random.js";
import { randomCode, skewed, WIDE, WORDS } from "./corpus.js";

export const bytes = (text: string): Uint8Array => Buffer.from(text);

export function prefixPlan(field: string, prefix: string): Plan {
  const accepts = (term: Uint8Array): boolean => Buffer.from(term).toString().startsWith(prefix);
  return {
    kind: "term_set",
    field,
    accepts,
    forEachTerm(cursor, visit) {
      while (cursor.next()) if (accepts(cursor.term())) visit();
    },
  };
}

/** Draws plans of every kind for the documents at `path`. */
export class PlanMaker {
  constructor(
    private readonly random: Random,
    private readonly docCount: number,
    private readonly nested: boolean,
  ) {}

  plan(depth: number, path?: string): Plan {
    const { random } = this;
    if (depth === 0 || random.chance(0.15)) return random.chance(0.65) ? this.#scoredLeaf(path) : this.#filter(path);
    const clause = (): Plan => this.plan(random.int(0, depth - 1), path);
    const clauses = (least: number, most: number): Plan[] => Array.from({ length: random.int(least, most) }, clause);
    const inner = !this.nested
      ? undefined
      : path === undefined
        ? random.pick(["items", "items", "items.parts"])
        : "items.parts";
    if (inner && inner !== path && random.chance(0.3)) {
      const scoreMode = random.pick(["avg", "sum", "min", "max", "none"] as const);
      return { kind: "nested", path: inner, parentPath: path, scoreMode, plan: this.plan(depth - 1, inner) };
    }
    const bool = { kind: "bool", must: [], filter: [], should: [], mustNot: [], minimumShouldMatch: 0 } as const;
    return random.pick<() => Plan>([
      () => ({ ...bool, should: clauses(2, 6), minimumShouldMatch: random.pick([1, 1, 1, 2, 3]) }),
      () => ({ ...bool, must: clauses(2, 3) }),
      () => ({ ...bool, must: clauses(1, 2), filter: clauses(0, 1), should: clauses(0, 2), mustNot: clauses(0, 2) }),
      () => ({ ...bool, filter: clauses(1, 2), should: clauses(0, 3), minimumShouldMatch: random.int(0, 1) }),
      () => ({ kind: "dis_max", plans: clauses(2, 4), tieBreaker: random.pick([0, 0.3, 1]) }),
      () => ({ kind: "boost", plan: clause(), boost: random.pick([0, 0.1, 2, 7.5]) }),
      () => (random.chance(0.3) ? { kind: "constant_score", filter: clause() } : clause()),
    ])();
  }

  /** Terms or a phrase, perhaps under filters: what has a ranking of its own. */
  text(): Plan {
    const { random } = this;
    const bool = { kind: "bool", must: [], filter: [], should: [], mustNot: [], minimumShouldMatch: 0 } as const;
    const terms = (field: string, least: number, most: number): Plan[] =>
      Array.from({ length: random.int(least, most) }, () => ({
        kind: "boost",
        plan: { kind: "term", field, term: this.#word() },
        boost: random.pick([1, 1, 1, 1, 0, 3]),
      }));
    const anyOf = (field: string): Plan => ({ ...bool, should: terms(field, 1, 4), minimumShouldMatch: 1 });
    const scored = random.pick<() => Plan>([
      () => this.#scoredLeaf(undefined),
      () => this.#phrase("body"),
      () => ({ ...bool, must: terms("body", 2, 4) }),
      () => ({ ...bool, should: terms("body", 2, 9), minimumShouldMatch: random.pick([1, 1, 2, 3]) }),
      () => ({ kind: "dis_max", plans: ["title", "body"].map(anyOf), tieBreaker: random.pick([0, 0.3, 1]) }),
    ])();
    if (random.chance(0.5)) return scored;
    const filters = (): Plan[] => (random.chance(0.6) ? [this.#filter(undefined)] : []);
    return { ...bool, must: [scored], filter: filters(), mustNot: random.chance(0.4) ? filters() : [] };
  }

  sort(): SortKey[] {
    const { random } = this;
    return Array.from({ length: random.int(1, 3) }, (): SortKey => {
      const field = random.pick(["time", "time", "size", "wide", "ratio", "tag", "code", "_score", "_doc"]);
      const descending = random.chance(0.5);
      if (field.startsWith("_")) return { field, descending };
      const isKeyword = field === "tag" || field === "code";
      const own = isKeyword ? random.pick([WORDS[3], randomCode(random)]) : random.int(0, 50);
      const mode = random.pick(
        isKeyword ? (["min", "max"] as const) : (["min", "max", "sum", "avg", "median"] as const),
      );
      return {
        field,
        descending,
        missing: random.pick([undefined, "_first", own]),
        mode: random.chance(0.5) ? mode : undefined,
      };
    });
  }

  #word(): Uint8Array {
    return bytes(WORDS[skewed(this.random, this.random.pick([6, WORDS.length]))]);
  }

  #scoredLeaf(path: string | undefined): Plan {
    const { random } = this;
    const field = path ? `${path}.name` : random.pick(["body", "body", "title"]);
    if (random.chance(0.75))
      return { kind: "term", field: !path && random.chance(0.2) ? "tag" : field, term: this.#word() };
    return this.#phrase(field);
  }

  #phrase(field: string): Plan {
    const { random } = this;
    let position = 0;
    const slots = Array.from({ length: random.pick([2, 2, 3, 4]) }, () => ({
      position: (position += random.pick([1, 1, 1, 2])),
      terms: random.chance(0.1) ? [bytes(WORDS[random.int(0, 2)]), bytes(WORDS[random.int(3, 9)])] : [this.#word()],
    }));
    return { kind: "phrase", field, slots, slop: random.pick([0, 0, 1, 2, 6]) };
  }

  #filter(path: string | undefined): Plan {
    const { random, docCount } = this;
    const range = (field: string, least: number, most: number): Plan => {
      const min = random.int(least, most);
      return { kind: "number_range", field, min: random.chance(0.2) ? -Infinity : min, max: random.int(min, most) };
    };
    if (path) return path === "items" ? range("items.quantity", 0, 50) : { kind: "all" };
    const some = (least: number, most: number): number[] => {
      const values = Array.from({ length: random.pick([1, 3, 40]) }, () => random.int(least, most));
      return [...new Set(values)].sort((a, b) => a - b);
    };
    const [from, to] = [randomCode(random), randomCode(random)].sort();
    const ends = { includeFrom: random.chance(0.5), includeTo: random.chance(0.5) };
    return random.pick<() => Plan>([
      () => ({ kind: random.chance(0.8) ? "all" : "none" }),
      () => range("time", 0, docCount),
      () => range("time", 0, docCount),
      () => range("size", -100, 400),
      () => range("ratio", -50, 50),
      () => ({ kind: "number_range", field: "wide", min: WIDE + BigInt(random.int(-3000, 0)), max: WIDE + 1n }),
      () => ({ kind: "number_set", field: random.pick(["size", "time", "ratio"]), values: some(-50, 400) }),
      () => ({ kind: "number_set", field: "wide", values: some(-3000, 3000).map((value) => WIDE + BigInt(value)) }),
      () => ({ kind: "exists", field: random.pick(["title", "code", "size", "time", "absent"]) }),
      () => ({ kind: "ids", ids: some(0, docCount + 10).map(String) }),
      () => prefixPlan(random.pick(["body", "tag"]), random.pick(["w", "w1", "w5"])),
      () => ({
        kind: "term_range",
        field: "code",
        from: bytes(from),
        to: random.chance(0.8) ? bytes(to) : undefined,
        ...ends,
      }),
      () => ({ kind: "term_range", field: "code", from: bytes(from), to: bytes(`${from.slice(0, 2)}z`), ...ends }),
      () => ({ kind: "term_range", field: random.pick(["tag", "body"]), from: undefined, to: this.#word(), ...ends }),
    ])();
  }
}
