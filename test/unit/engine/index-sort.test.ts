import { readIndexSort } from "../../../node/engine/index-sort.js";

test("an index sort takes its defaults from its order", () => {
  expect(readIndexSort({})).toEqual([]);
  expect(readIndexSort({ "index.sort.field": ["a", "b"], "index.sort.order": ["asc", "desc"] })).toEqual([
    { field: "a", descending: false, mode: "min", missing: "last" },
    { field: "b", descending: true, mode: "max", missing: "last" },
  ]);
  expect(readIndexSort({ "index.sort.field": "a", "index.sort.mode": "max", "index.sort.missing": "_first" })).toEqual([
    { field: "a", descending: false, mode: "max", missing: "first" },
  ]);
});

test.each([
  [{ "index.sort.order": ["asc", "desc"] }, "size mismatch"],
  [{ "index.sort.order": "up" }, "Illegal sort order:[up]"],
  [{ "index.sort.mode": "avg" }, "Illegal sort mode:[avg]"],
  [{ "index.sort.missing": "0" }, "Illegal missing value:[0]"],
])("%j is refused", (settings, reason) => {
  expect(() => readIndexSort({ "index.sort.field": "a", ...settings })).toThrow(reason);
});
