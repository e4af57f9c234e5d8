// Runs the upstream REST tests against a fresh node, and fails if one that is listed in passing.txt does not pass.
//
//   run.mjs SUITE [--update]      SUITE is the suite's folder; --update rewrites the list
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run, serve } from "../support/serve.mjs";

const LIST = join(import.meta.dirname, "passing.txt");
const LEAST_SHARES = { core: 0.97, cluster: 0.9, wide: 0.7 };
const SETTINGS = {
  "action.destructive_requires_name": false,
  "node.attr.testattr": "test",
  "stack.templates.enabled": false,
};

async function runSuite(suite, work) {
  const [copy, report] = [join(work, "suite"), join(work, "report.json")];
  cpSync(suite, copy, { recursive: true });
  execFileSync("chmod", ["-R", "u+w", copy]);
  execFileSync("npm", ["ci", "--silent"], { cwd: copy, stdio: "inherit" });
  const node = await serve({
    data: join(work, "data"),
    settings: { ...SETTINGS, "path.repo": join(work, "repositories") },
  });
  try {
    await run(process.execPath, [join(copy, "run.mjs"), "--url", node.url, "--json", report], {
      stdio: ["ignore", "ignore", "inherit"],
    });
  } finally {
    await node.end();
  }
  return JSON.parse(readFileSync(report, "utf8")).results;
}

const { values, positionals } = parseArgs({ options: { update: { type: "boolean" } }, allowPositionals: true });
if (positionals.length !== 1) throw new Error("usage: npm run test:conformance -- SUITE [--update]");
const work = mkdtempSync(join(tmpdir(), "trawl-conformance-"));
const results = await runSuite(positionals[0], work).finally(() => rmSync(work, { recursive: true }));

const nameOf = ({ file, name }) => `${file}: ${name}`;
const passed = (result) => result.status === "passed";
if (values.update)
  writeFileSync(
    LIST,
    results
      .filter(passed)
      .map((result) => `${nameOf(result)}\n`)
      .join(""),
  );

const shares = new Map();
for (const tier of new Set(results.map((result) => result.tier))) {
  const all = results.filter((result) => result.tier === tier);
  shares.set(tier, all.filter(passed).length / all.length);
  console.log(`${tier}: ${all.filter(passed).length} of ${all.length}`);
}
const byName = new Map(results.map((result) => [nameOf(result), result]));
const listed = readFileSync(LIST, "utf8").split("\n").filter(Boolean);
const broken = listed.filter((name) => byName.get(name)?.status !== "passed");
for (const name of broken) console.log(`FAIL ${name}\n     ${byName.get(name)?.message ?? "not in the suite"}`);
const short = Object.keys(LEAST_SHARES).filter((tier) => !(shares.get(tier) >= LEAST_SHARES[tier]));
for (const tier of short) console.log(`FAIL under ${100 * LEAST_SHARES[tier]}% of the ${tier} tests pass`);
console.log(`${listed.length - broken.length} passed, ${broken.length + short.length} failed`);
process.exitCode = broken.length + short.length > 0 ? 1 : 0;
