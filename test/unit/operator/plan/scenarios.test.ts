/** With REWRITE=1 the files are rewritten instead of compared. Review the diff. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runScenario } from "./scenario.js";

const DIRECTORY = "test/unit/operator/plan/scenarios";

test.each(readdirSync(DIRECTORY))("%s", async (name) => {
  const path = `${DIRECTORY}/${name}`;
  const actual = await runScenario(readFileSync(path, "utf8"));
  if (process.env.REWRITE) writeFileSync(path, actual);
  expect(actual).toBe(readFileSync(path, "utf8"));
});
