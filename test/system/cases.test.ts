import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startNode } from "../support/start-node.js";

const CASES = fileURLToPath(new URL("../cases", import.meta.url));
let node;
beforeAll(async () => (node = await startNode()));

test.each(readdirSync(CASES).filter((name) => name.endsWith(".json")))("%s", async (name) => {
  const args = [join(CASES, "run.mjs"), "--url", node.url, join(CASES, name)];
  const report = await new Promise((resolve) => execFile(process.execPath, args, (_, stdout) => resolve(stdout)));
  expect(report).toBe(`ok   ${name}\n1 passed, 0 failed\n`);
});
