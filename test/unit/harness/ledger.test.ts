import { Ledger, type StoredDocument } from "../../cluster/harness/ledger.js";
import { differences } from "../../cluster/harness/read-copies.js";

function stored(id: string, seqNo: number, source: StoredDocument["source"], version = 1): StoredDocument {
  return { id, seqNo, term: 1, version, source };
}

const ledger = new Ledger();
ledger.inserts.set(0, { stored: { id: "kept", seqNo: 0, term: 1 } });
ledger.inserts.set(1, { stored: { id: "deleted", seqNo: 1, term: 1 }, deletion: "acknowledged" });
ledger.inserts.set(2, { stored: { id: "perhaps-deleted", seqNo: 2, term: 1 }, deletion: "unknown" });
ledger.inserts.set(3, {});
ledger.marks.set("marked", ["4"]);
ledger.registers.set("register", { first: { value: -1, seqNo: 5, term: 1 }, attempts: [] });

const kept = stored("kept", 0, { serial: 0 });
const marked = stored("marked", 4, { marks: { 4: true } });
const register = stored("register", 5, { value: -1 });
const sound = [kept, marked, register];
const unanswered = stored("generated", 3, { serial: 3 });

test("a write without an answer may or may not have taken effect", () => {
  expect(ledger.faults(sound)).toEqual([]);
  const markedTwice = stored("marked", 6, { marks: { 4: true, 6: true } }, 2);
  const undeleted = stored("perhaps-deleted", 2, { serial: 2 });
  expect(ledger.faults([kept, register, markedTwice, unanswered, undeleted])).toEqual([]);
});

test.each<[string, StoredDocument[], RegExp]>([
  ["a lost insert", [marked, register], /\[kept\] was acknowledged and lost/],
  ["an insert applied again", [{ ...kept, seqNo: 9 }, marked, register], /insert 0 was acknowledged as/],
  ["a double under another id", [...sound, unanswered, { ...unanswered, id: "other" }], /insert 3 is doubled/],
  ["a double under one id", [...sound, marked], /two documents have one id/],
  ["a lost delete", [...sound, stored("deleted", 1, { serial: 1 })], /came back/],
  ["a document from nowhere", [...sound, stored("stray", 9, { serial: 9 })], /never sent/],
  ["a lost update", [kept, register], /update 4 of \[marked\] was acknowledged and lost/],
  ["an update applied twice", [kept, { ...marked, version: 2 }, register], /1 updates but has version 2/],
  ["a lost register", [kept, marked], /\[register\]: it is lost/],
  ["a register with a stray value", [kept, marked, stored("register", 6, { value: 8 })], /never written/],
])("finds %s", (_, documents, fault) => {
  expect(ledger.faults(documents)).toContainEqual(expect.stringMatching(fault));
});

test("copies are identical only if every document is, in whatever order", () => {
  expect(differences(sound, [register, kept, marked])).toEqual([]);
  expect(differences(sound, [marked, register])).toHaveLength(1);
  expect(differences(sound, [...sound, kept])).toHaveLength(1);
  for (const change of [{ seqNo: 9 }, { term: 2 }, { version: 2 }, { source: { serial: 1 } }]) {
    expect(differences([kept], [{ ...kept, ...change }])).toHaveLength(2);
  }
});
