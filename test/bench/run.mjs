// Starts a fresh Trawl and a fresh OpenSearch, races them, and stops both. Arguments go to race.mjs.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run, serve } from "../support/serve.mjs";

const PEER_PORT = process.env.RACE_PORT ?? "9210";
const peer = (command) =>
  execFileSync(join(import.meta.dirname, "opensearch"), [command, "--port", PEER_PORT], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();

// The race gets the interrupt too; this process stays to clean up.
process.on("SIGINT", () => {});
peer("start");
const data = mkdtempSync(join(tmpdir(), "trawl-bench-"));
let ours;
try {
  ours = await serve({ data });
  process.exitCode = await run(process.execPath, [
    join(import.meta.dirname, "race.mjs"),
    ...["--ours", ours.url, "--ours-pid", String(ours.pid), "--ours-data", data],
    ...["--peer", `http://127.0.0.1:${PEER_PORT}`, "--peer-pid", peer("pid"), "--peer-data", peer("dir")],
    ...process.argv.slice(2),
  ]);
} finally {
  await ours?.end();
  peer("stop");
  rmSync(data, { recursive: true });
}
