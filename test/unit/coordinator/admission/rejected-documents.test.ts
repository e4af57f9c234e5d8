import { RejectedDocuments } from "../../../../node/coordinator/admission/rejected-documents.js";

test("any number of index names takes a bounded table, and no count is lost", () => {
  const rejected = new RejectedDocuments();
  for (let i = 0; i < 2000; i++) rejected.add(`index-${i % 1000}`, "index_not_found_exception", 2);
  const entries = rejected.entries();
  expect(entries).toHaveLength(501);
  expect([entries[0].count, entries[500]]).toEqual([
    4,
    { index: "_other", reason: "index_not_found_exception", count: 2000 },
  ]);
});
