import { aliasLookup } from "../../../node/cluster/alias-lookup.js";
import { EMPTY_STATE, type IndexMetadata } from "../../../node/cluster/cluster-state.js";
import { findIndexByUuid } from "../../../node/cluster/index-lookup.js";
import { changesBetween, edited, isLayered, selection } from "../../../node/cluster/layered-map.js";
import { Random } from "../../support/random.js";

const sorted = (entries: Iterable<unknown>): string[] => Array.from(entries, (each) => JSON.stringify(each)).sort();

test("a layered map, its changes and its selections are those of a plain one", () => {
  const random = new Random(1);
  const evens = selection<number>((value) => value % 2 === 0);
  const history: [ReadonlyMap<string, number>, Map<string, number>][] = [[new Map(), new Map()]];
  const recent = (): (typeof history)[number] => history[Math.max(0, history.length - random.int(1, 3))];
  for (let step = 0; step < 400; step++) {
    const [parent, parentModel] = recent();
    const model = new Map(parentModel);
    const edits = Array.from({ length: random.int(0, 3) }, () => {
      const [key, value] = [`k${random.int(0, 150)}`, random.chance(0.2) ? undefined : random.int(0, 3)];
      if (value === undefined) model.delete(key);
      else model.set(key, value);
      return [key, value] as const;
    });
    const map = edited(parent, edits);
    expect([map.size, sorted(map)]).toEqual([model.size, sorted(model)]);
    for (const [key] of edits) expect([map.has(key), map.get(key)]).toEqual([model.has(key), model.get(key)]);
    expect(sorted(evens(map))).toEqual(sorted([...model].filter(([, value]) => value % 2 === 0)));
    const [other, otherModel] = recent();
    const expected = [...new Set([...model.keys(), ...otherModel.keys()])]
      .map((key) => ({ key, before: otherModel.get(key), after: model.get(key) }))
      .filter(({ before, after }) => before !== after);
    expect(sorted(changesBetween(other, map))).toEqual(sorted(expected));
    history.push([map, model]);
  }
  expect(history.filter(([map]) => isLayered(map)).length).toBeGreaterThan(100);
});

test("lookups that follow the changes agree with those made afresh", () => {
  const random = new Random(2);
  let state = EMPTY_STATE;
  const members = (of: typeof state): string[] =>
    sorted([...aliasLookup(of)].flatMap(([alias, list]) => list.map(({ index }) => [alias, index.uuid, list.length])));
  for (let step = 0; step < 300; step++) {
    const name = `index-${random.int(0, 80)}`;
    const aliases = new Map(random.chance(0.5) ? [[`alias-${random.int(0, 50)}`, {}]] : []);
    const index = random.chance(0.2) ? undefined : ({ name, uuid: `${step}`, aliases } as unknown as IndexMetadata);
    const replaced = state.indices.get(name);
    state = { ...state, indices: edited(state.indices, [[name, index]]) };
    expect(members(state)).toEqual(members({ ...state, indices: new Map(state.indices) }));
    expect(findIndexByUuid(state, `${step}`)).toBe(index);
    expect(findIndexByUuid(state, replaced?.uuid ?? "")).toBeUndefined();
  }
});
