import { EMPTY_STATE } from "../../../../node/cluster/cluster-state.js";
import { applyDiff, diffStates } from "../../../../node/cluster/membership/state-diff.js";
import { decodeState, encodeChanges } from "../../../../node/cluster/store/state-codec.js";
import { defineTable, rowsOf, withRow } from "../../../../node/cluster/tables.js";
import { Random } from "../../../support/random.js";

const tables = ["fish", "fish-market"].map((name) => defineTable<{ weight: number }>(name));
const ids = ["cod", "a/b", "__proto__", ""];

test("rows survive the store and the diffs, and a change writes only its own key", () => {
  const random = new Random(1);
  let state = { ...EMPTY_STATE, clusterUuid: "u", version: 1 };
  let followed = state;
  const entries = new Map(encodeChanges(EMPTY_STATE, state));
  for (let weight = 0; weight < 200; weight++) {
    const [table, id] = [random.pick(tables), random.pick(ids)];
    const row = random.chance(0.5) ? { weight } : undefined;
    const next = withRow(state, table, id, row);
    expect(rowsOf(next, table).get(id)).toBe(row);
    const changes = encodeChanges(state, next);
    expect([...changes.keys()]).toEqual(next === state ? [] : [`table/${table.name}/${id}`]);
    for (const [key, value] of changes) {
      if (value === null) entries.delete(key);
      else entries.set(key, value);
    }
    followed = applyDiff(followed, diffStates(state, next));
    state = next;
    expect(decodeState({ version: 1, entries }).tables).toEqual(state.tables);
    expect(followed.tables).toEqual(state.tables);
  }
});
