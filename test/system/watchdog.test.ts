import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { eventually } from "../support/eventually.js";
import { serve, TRAWL } from "../support/serve.mjs";
import { scratchDirectory, send } from "../support/start-node.js";

const PRELOAD = fileURLToPath(new URL("../support/stall-threads.cjs", import.meta.url));
const ends: ((signal: string) => Promise<unknown>)[] = [];

afterAll(() => Promise.all(ends.map((end) => end("SIGKILL"))));

async function start(timeout: string, settings = {}, faultFromStart?: string) {
  const faults = scratchDirectory();
  if (faultFromStart) writeFileSync(join(faults, faultFromStart), "");
  const node = await serve({
    data: scratchDirectory(),
    settings: { "watchdog.timeout": timeout, "node.processors": "1", ...settings },
    command: ["env", `STALL_DIRECTORY=${faults}`, process.execPath, "--require", PRELOAD, TRAWL],
  });
  ends.push(node.end);
  // Both workers have started once they have answered.
  await eventually(async () => {
    await send(node.url, "PUT", "/a/_doc/1", {});
    expect((await send(node.url, "GET", "/a/_search", undefined)).status).toBe(200);
  });
  return {
    ...node,
    plant: (fault: string) => writeFileSync(join(faults, fault), ""),
    cure: (fault: string) => rmSync(join(faults, fault)),
    logged: (text: string) => eventually(() => expect(node.log.join("\n")).toContain(text), 20),
    // Signal 0 only waits.
    exitCode: () => node.end(0),
  };
}

test.concurrent(
  "a node with a hung worker sheds load, fails liveness, and takes requests again once cured",
  async () => {
    const node = await start("6s", { "management.port": "0" });
    const management = `http://127.0.0.1:${JSON.parse(node.log.find((line) => line.includes("for management"))!).management}`;
    const status = async (url: string, path: string): Promise<number> =>
      (await send(url, "GET", path, undefined)).status;
    node.plant("write.hang");
    await eventually(async () => expect(await status(node.url, "/a/_search")).toBe(429), 20);
    await eventually(async () => expect(await status(management, "/livez")).toBe(503), 20);
    await node.logged("a write worker has made no progress");
    node.cure("write.hang");
    await eventually(async () => expect(await status(node.url, "/a/_search")).toBe(200));
    expect(await status(management, "/livez")).toBe(200);
  },
  120_000,
);

test.concurrent.each([
  ["main.hang", "the main thread has made no progress"],
  ["search.hang", "a search worker has made no progress"],
  ["write.thrash", "a write worker has spent most of its time collecting garbage"],
  ["write.die", "a write worker died"],
])(
  "a node ends itself after %s",
  async (fault, reason) => {
    const node = await start("3s");
    node.plant(fault);
    expect(await node.exitCode()).not.toBe(0);
    expect(node.log.at(-1)).toContain(reason);
  },
  120_000,
);

test.concurrent(
  "a process that was paused for longer than the timeout is not sick",
  async () => {
    const node = await start("3s");
    process.kill(node.pid, "SIGSTOP");
    await sleep(3200);
    process.kill(node.pid, "SIGCONT");
    await eventually(async () => expect((await send(node.url, "GET", "/a/_search", undefined)).status).toBe(200));
    expect(await node.end()).toBe(0);
  },
  120_000,
);

const onLinux = process.platform === "linux" ? test.concurrent : test.skip;

onLinux(
  "without the C library a node says so, goes on serving, and can still end itself",
  async () => {
    const node = await start("3s", { "memory.limit": "384mb" }, "no-ffi");
    // This leaves the writer with free pages to give back.
    const text = Array.from({ length: 400_000 }, (_, n) => `w${n}`).join(" ");
    await eventually(async () => expect((await send(node.url, "PUT", "/a/_doc/1?refresh", { text })).status).toBe(200));
    await node.logged("cannot load ffi-rs");
    await eventually(async () => expect((await send(node.url, "GET", "/a/_count?q=w7", undefined)).body.count).toBe(1));
    node.plant("main.hang");
    expect(await node.exitCode()).not.toBe(0);
  },
  120_000,
);
