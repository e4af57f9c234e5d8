/** With REWRITE=1 the files are rewritten instead of compared. Review the diff. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runScenario } from "./scenario.js";

const DIRECTORY = "test/unit/operator/plan/scenarios";

/** A number in front is that of the table in docs/operator.md. */
function titleOf(name: string): string {
  const words = name.replace(/\.txt$/, "").replaceAll("-", " ");
  return words.replace(/^0?(\d+)/, "scenario $1:");
}

test.each(readdirSync(DIRECTORY).map((name) => [titleOf(name), name]))("%s", async (_, name) => {
  const path = `${DIRECTORY}/${name}`;
  const actual = await runScenario(readFileSync(path, "utf8"));
  if (process.env.REWRITE) writeFileSync(path, actual);
  expect(actual).toBe(readFileSync(path, "utf8"));
});
