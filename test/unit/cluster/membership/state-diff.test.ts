import fc from "fast-check";
import { EMPTY_STATE, withIndices, type ClusterState } from "../../../../node/cluster/cluster-state.js";
import { publicationOf, readPublication } from "../../../../node/cluster/membership/publication.js";
import { applyDiff, diffStates, keepIdentity } from "../../../../node/cluster/membership/state-diff.js";
import { decodeState, encodeChanges } from "../../../../node/cluster/store/state-codec.js";
import { defineTable, withRow } from "../../../../node/cluster/tables.js";
import { stateWith } from "../../../support/cluster.js";

const BEFORE = stateWith({
  a: { settings: { number_of_shards: 3 }, mappings: { properties: { x: { type: "long" } } } },
  b: {},
});
const { uuid } = BEFORE.indices.get("a")!;

function failSecondShard(state: ClusterState): ClusterState {
  const shards = state.routing.get(uuid)!;
  const failed = shards.with(1, shards[1].with(0, { primary: true, state: "unassigned" }));
  const next = withIndices(state, [{ ...state.indices.get("a")!, primaryTerms: [1, 2, 1] }]);
  return { ...next, version: 9, routing: new Map(state.routing).set(uuid, failed) };
}

function reloaded(state: ClusterState): ClusterState {
  const entries = encodeChanges(decodeState({ version: 0, entries: new Map() }), state) as Map<string, string>;
  return decodeState({ version: 9, entries });
}

test.each<[string, (held: ClusterState, next: ClusterState) => ClusterState]>([
  ["a diff", (held, next) => applyDiff(held, diffStates(BEFORE, next))],
  ["a whole state", (held, next) => keepIdentity(held, reloaded(next))],
])("%s replaces only what has changed", (_, receive) => {
  const held = reloaded(BEFORE);
  const next = failSecondShard(BEFORE);
  const received = receive(held, next);
  expect(received).toEqual(next);
  expect(received.nodes).toBe(held.nodes);
  expect(received.indices.get("b")).toBe(held.indices.get("b"));
  expect(received.indices.get("a")!.mapping).toBe(held.indices.get("a")!.mapping);
  expect(received.routing.get(uuid)!.map((copies, i) => copies === held.routing.get(uuid)![i])).toEqual([
    true,
    false,
    true,
  ]);
});

test("a mapping arrives with its fields in order", () => {
  const mapping = { properties: { a: { type: "long" }, x: { type: "long" } } };
  const next = withIndices(BEFORE, [{ ...BEFORE.indices.get("a")!, mapping }]);
  const received = applyDiff(BEFORE, diffStates(BEFORE, next)).indices.get("a")!;
  expect(JSON.stringify(received.mapping)).toBe(JSON.stringify(mapping));
});

test("a diff turns any value into any other", () => {
  const key = fc.constantFrom("a", "b", "value", "changed", "__proto__");
  const { value } = fc.letrec((tie) => {
    const members = fc.array(fc.tuple(key, tie("value")), { maxLength: 3 });
    return {
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(undefined, null, 1, 2n, "x"),
        fc.array(tie("value"), { maxLength: 2 }),
        members.map((entries) => new Map(entries.filter(([, member]) => member !== undefined))),
        members.map((entries) => Object.fromEntries(entries)),
      ),
    };
  });
  const state = value as fc.Arbitrary<ClusterState>;
  fc.assert(
    fc.property(state, state, (a, b) => {
      expect(applyDiff(a, diffStates(a, b))).toStrictEqual(b);
      expect(keepIdentity(a, b)).toStrictEqual(b);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a node that has taken diffs of long tables can, as the master, send its state whole", () => {
  const table = defineTable<{ n: number }>("rows");
  const names = Array.from({ length: 40 }, (_, n) => `n${n}`);
  const add = (state: ClusterState, name: string): ClusterState => {
    const index = state.indices.get("b")!;
    const aliased = { ...index, aliases: new Map(index.aliases).set(`alias-${name}`, {}) };
    return withRow(withIndices(state, [aliased, { ...index, name, uuid: name }]), table, name, { n: 1 });
  };
  const before = names.reduce(add, BEFORE);
  const next = add(before, "last");
  const held = readPublication(publicationOf(next, before), before);
  const joined = readPublication(publicationOf(held, undefined), EMPTY_STATE);
  expect(joined.tables).toEqual(next.tables);
  expect(new Map(joined.indices)).toEqual(new Map(next.indices));
});
