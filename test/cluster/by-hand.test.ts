import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clientAuthorization } from "../../node/cli/settings/admin-password.js";
import { eventually } from "../support/eventually.js";
import { reservePorts } from "../support/port-range.js";
import { scratchDirectory, send, TRAWL } from "../support/start-node.js";
import { startTethered, type TetheredProcess } from "../support/tethered-process.js";

const cleanUps: (() => unknown)[] = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

test("trawl etcd waits without the permission to found, and with it a master that has every role forms a cluster", async () => {
  const home = scratchDirectory();
  const ports = await reservePorts();
  cleanUps.push(() => ports.release());
  const config = {
    "path.data": join(home, "data"),
    "node.processors": 1,
    "http.port": ports.first,
    "transport.port": ports.first + 1,
    "etcd.endpoints": [`http://127.0.0.1:${ports.first + 2}`],
    "etcd.peer_url": `http://127.0.0.1:${ports.first + 3}`,
    "security.admin.password_file": join(home, "password"),
    "cluster.routing.allocation.disk.threshold_enabled": false,
  };
  writeFileSync(join(home, "config.yml"), JSON.stringify(config));
  writeFileSync(join(home, "password"), "sesame");
  const run = (command: string, ...args: string[]): TetheredProcess => {
    const line = [process.execPath, TRAWL, command, "--config", join(home, "config.yml"), ...args];
    const started = startTethered(line, join(home, `${command}.log`));
    cleanUps.push(() => started.release());
    return started;
  };
  const stop = (running: TetheredProcess): Promise<number | null> => {
    process.kill(running.pid, "SIGTERM");
    return running.exited;
  };
  const logged = (command: string, text: string): Promise<void> =>
    eventually(() => expect(readFileSync(join(home, `${command}.log`), "utf8")).toContain(text));
  const request = (method: string, path: string, body?: unknown): ReturnType<typeof send> =>
    send(`http://127.0.0.1:${ports.first}`, method, path, body, clientAuthorization("sesame"));

  const node = run("serve", "-E", "cluster.found=true");
  const waiting = run("etcd", "-E", "cluster.found=the-id-of-another-disk");
  await logged("etcd", "no permission to found");
  expect(await stop(waiting)).toBe(0);

  await logged("serve", '"started"');
  const early = request("GET", "/_mapping").then(async (reply) => [
    reply.status,
    (await request("GET", "/_cat/master")).text,
  ]);
  expect((await request("GET", "/")).status).toBe(200);
  const etcd = run("etcd", "-E", "cluster.found=true");
  expect(await early).toEqual([200, expect.stringContaining("trawl-0")]);
  expect((await request("PUT", "/fish/_doc/1", { name: "cod" })).status).toBe(201);
  expect([await stop(node), await stop(etcd)]).toEqual([0, 0]);
});
