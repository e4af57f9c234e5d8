import type { Json } from "../../../../node/base/json.js";
import { buildShard } from "../../../support/build-shard.js";
import { idsOf, refusal, scoresOf } from "../../../support/query-shard.js";
import { Random } from "../../../support/random.js";

type Stretch = readonly [start: number, end: number];

/** A rule, and its stretches in a text by trying every possibility. */
interface Twin {
  readonly json: Json;
  find(words: readonly string[]): Stretch[];
}

const LETTERS = ["a", "b", "c", "d"];
const mapping = { properties: { text: { type: "text" }, tag: { type: "keyword" } } };
const random = new Random(11);
const texts = Array.from({ length: 70 }, () => Array.from({ length: random.int(1, 10) }, () => random.pick(LETTERS)));
const documents = texts.map((words) => ({ text: words.join(" ") }));
const shard = buildShard({ mapping, segments: [documents.slice(0, 60), documents.slice(60)] });

const covers = (a: Stretch, b: Stretch): boolean => a[0] <= b[0] && b[1] <= a[1];
const meets = (a: Stretch, b: Stretch): boolean => a[0] <= b[1] && b[0] <= a[1];
const minimal = (all: Stretch[]): Stretch[] => all.filter((a) => !all.some((b) => covers(a, b) && !covers(b, a)));
const placesOf = (words: readonly string[], word: string): Stretch[] =>
  words.flatMap((each, at): Stretch[] => (each === word ? [[at, at]] : []));

/** Every choice of one stretch from each list. */
function choices(lists: readonly Stretch[][]): Stretch[][] {
  return lists.reduce<Stretch[][]>((all, list) => all.flatMap((some) => list.map((each) => [...some, each])), [[]]);
}
const isOrdered = (parts: Stretch[]): boolean => parts.every((part, i) => i === 0 || parts[i - 1][1] < part[0]);
const hull = (parts: Stretch[]): Stretch => [Math.min(...parts.map((p) => p[0])), Math.max(...parts.map((p) => p[1]))];

const RELATIONS: Record<string, (a: Stretch, b: Stretch) => boolean> = {
  containing: covers,
  contained_by: (a, b) => covers(b, a),
  overlapping: meets,
  before: (a, b) => a[1] < b[0],
  after: (a, b) => a[0] > b[1],
};

function randomMatch(): Twin {
  const query = Array.from({ length: random.int(1, 3) }, () => random.pick(LETTERS));
  const [ordered, gaps] = [random.chance(0.5), random.pick([-1, 0, 1, 3])];
  return {
    json: { match: { query: query.join(" "), ordered, max_gaps: gaps } },
    find(words) {
      const all = choices(query.map((word) => placesOf(words, word)));
      const valid = all.filter((parts) =>
        ordered ? isOrdered(parts) : new Set(parts.map(String)).size === parts.length,
      );
      return minimal(valid.map(hull)).filter(([start, end]) => gaps < 0 || end - start + 1 - query.length <= gaps);
    },
  };
}

function randomRule(depth: number): Twin {
  if (depth === 0) return randomMatch();
  const [a, b] = [randomRule(depth - 1), randomMatch()];
  const intervals = [a.json, b.json];
  const kind = random.pick(["any", "ordered", "filter", "filter"]);
  if (kind === "any")
    return { json: { any_of: { intervals } }, find: (words) => minimal([...a.find(words), ...b.find(words)]) };
  if (kind === "ordered") {
    return {
      json: { all_of: { intervals, ordered: true } },
      find: (words) =>
        minimal(
          choices([a.find(words), b.find(words)])
            .filter(isOrdered)
            .map(hull),
        ),
    };
  }
  const name = random.pick(Object.keys(RELATIONS));
  const negated = name !== "before" && name !== "after" && random.chance(0.5);
  // `containing` splits a choice within its source, which would then not be minimal.
  const source = name === "containing" ? randomMatch() : a;
  return {
    json: { any_of: { intervals: [source.json], filter: { [negated ? `not_${name}` : name]: b.json } } },
    find(words) {
      const others = b.find(words);
      return source.find(words).filter((own) => others.some((other) => RELATIONS[name](own, other)) !== negated);
    },
  };
}

function randomSpan(depth: number): Twin {
  const word = (): Twin => {
    const value = random.pick(LETTERS);
    return { json: { span_term: { text: value } }, find: (words) => placesOf(words, value) };
  };
  if (depth === 0) return word();
  const [a, b, amount] = [randomSpan(depth - 1), randomSpan(random.int(0, depth - 1)), random.int(0, 3)];
  const keep = (json: Json, test: (own: Stretch, others: Stretch[]) => boolean): Twin => ({
    json,
    find(words) {
      const others = b.find(words);
      return a.find(words).filter((own) => test(own, others));
    },
  });
  const last = word();
  return random.pick<Twin>([
    { json: { span_or: { clauses: [a.json, b.json] } }, find: (words) => [...a.find(words), ...b.find(words)] },
    {
      json: { span_near: { clauses: [a.json, last.json], slop: amount } },
      find: (words) =>
        a.find(words).flatMap((own): Stretch[] => {
          const next = last.find(words).find(([at]) => at > own[1] && at - own[1] - 1 <= amount);
          return next ? [[own[0], next[1]]] : [];
        }),
    },
    keep({ span_first: { match: a.json, end: amount + 1 } }, (own) => own[1] <= amount),
    keep({ span_not: { include: a.json, exclude: b.json, pre: amount } }, (own, others) =>
      others.every((other) => !meets([own[0] - amount, own[1]], other)),
    ),
    keep({ span_containing: { big: a.json, little: b.json } }, (own, others) =>
      others.some((other) => covers(own, other)),
    ),
    keep({ span_within: { little: a.json, big: b.json } }, (own, others) => others.some((other) => covers(other, own))),
  ]);
}

test.each<[string, (depth: number) => Twin, (json: Json) => Json]>([
  ["intervals", randomRule, (json) => ({ intervals: { text: json } })],
  ["spans", randomSpan, (json) => json],
])("random %s match what brute force finds", (_, make, wrap) => {
  let matches = 0;
  for (let round = 0; round < 60; round++) {
    const twin = make(round % 3);
    const query = wrap(twin.json);
    const ids = texts.flatMap((words, id) => (twin.find(words).length > 0 ? id : []));
    expect({ query, ids: idsOf(shard, query) }).toEqual({ query, ids });
    matches += ids.length;
  }
  expect(matches).toBeGreaterThan(400);
});

test("a choice between a word and a longer phrase loses no match", () => {
  const wolves = buildShard({
    mapping,
    segments: [["the big bad wolf", "the big wolf", "the bad wolf"].map((text) => ({ text }))],
  });
  const match = (query: string): Json => ({ match: { query } });
  const intervals = [
    match("the"),
    { any_of: { intervals: [match("big"), match("big bad")] } },
    { prefix: { prefix: "WO" } },
  ];
  expect(idsOf(wolves, { intervals: { text: { all_of: { intervals, ordered: true, max_gaps: 0 } } } })).toEqual([0, 1]);
});

test("a span of one term scores as the term does", () => {
  expect(scoresOf(shard, { span_term: { text: "a" } })).toEqual(scoresOf(shard, { term: { text: "a" } }));
});

test.each<[Json, string]>([
  [{ intervals: { tag: { match: { query: "a" } } } }, "on text fields"],
  [{ intervals: { text: { near: {} } } }, "Unknown interval type [near]"],
  [{ span_or: { clauses: [{ term: { text: "a" } }] } }, "must be of type span query"],
  [{ span_or: { clauses: [{ span_term: { text: "a" } }, { span_term: { other: "a" } }] } }, "same field"],
  [{ span_gap: { text: 1 } }, "span_near"],
])("%j is refused", (query, message) => {
  expect(() => idsOf(shard, query)).toThrow(refusal(message));
});
