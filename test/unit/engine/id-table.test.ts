import { IdTable } from "../../../node/engine/id-table.js";
import { Tombstones } from "../../../node/engine/tombstones.js";
import { Random } from "../../support/random.js";

test.each([0.001, 0.5])("an id table agrees with a Map when a share of %f of its calls are look-ups", (share) => {
  const random = new Random(1);
  const table = new IdTable(2);
  const map = new Map<string, number>();
  const wrong: string[] = [];
  for (let i = 0; i < 10_000; i++) {
    const id = random.pick(["", "é🐟", "x".repeat(30)]) + random.int(0, 1500).toString(36);
    if (random.chance(share)) {
      const row = table.find(id);
      if ((row < 0 ? undefined : table.rows[row + 1]) !== map.get(id)) wrong.push(id);
    } else {
      const row = table.add(id);
      table.rows[row + 1] = i;
      map.set(id, i);
    }
  }
  expect([...wrong, ...[...map.keys()].filter((id) => table.rows[table.find(id) + 1] !== map.get(id))]).toEqual([]);
});

test("tombstones expire one by one, and the latest of an id counts", () => {
  const tombstones = new Tombstones(100);
  tombstones.add("a", 1, 0);
  tombstones.add("b", 2, 90);
  tombstones.add("a", 3, 150);
  expect(["a", "b", "c"].map((id) => tombstones.version(id, 190))).toEqual([3, 2, undefined]);
  expect(["a", "b"].map((id) => tombstones.version(id, 191))).toEqual([3, undefined]);
  tombstones.prune(251);
  expect(tombstones.sizeBytes).toBe(0);
});

test("tombstones stay within their memory by forgetting the oldest", () => {
  const tombstones = new Tombstones(Infinity, 2 ** 14);
  const id = (i: number): string => String(i).padStart(20, "0");
  for (let i = 0; i < 10_000; i++) tombstones.add(id(i), i, 0);
  expect(tombstones.sizeBytes).toBeLessThan(2 ** 17);
  expect([tombstones.version(id(0), 0), tombstones.version(id(9500), 0)]).toEqual([undefined, 9500]);
});
