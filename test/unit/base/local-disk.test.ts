import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { localDisk } from "../../../node/base/local-disk.js";
import { startResting } from "../../../node/base/resting.js";

const restUnused = startResting();
const directory = mkdtempSync(join(tmpdir(), "trawl-disk-"));
afterAll(() => rmSync(directory, { recursive: true }));

function rest(): void {
  restUnused();
  restUnused();
}

test("a file that was closed for want of use opens again, and its loss is damage", () => {
  const path = join(directory, "read");
  writeFileSync(path, "abc");
  const file = localDisk.open(path);
  const bytes = Buffer.alloc(2);
  rest();
  file.readAt(1, bytes);
  expect(bytes.toString()).toBe("bc");
  rmSync(path);
  restUnused();
  file.readAt(0, bytes);
  rest();
  expect(() => file.readAt(0, bytes)).toThrow("the file has gone");
  file.close();
});

test("a file that is written keeps its contents, and its descriptor until it is synced", () => {
  const path = join(directory, "written");
  const file = localDisk.create(path);
  file.writeAt(0, Buffer.from("ab"));
  file.sync();
  rest();
  file.writeAt(2, Buffer.from("c"));
  expect(readFileSync(path, "utf8")).toBe("abc");
  rmSync(path);
  rest();
  file.sync();
  rest();
  expect(() => file.writeAt(3, Buffer.from("d"))).toThrow("the file has gone");
  file.close();
});
