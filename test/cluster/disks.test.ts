import { existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { Random } from "../support/random.js";
import { startNode, type TestNode } from "../support/start-node.js";
import { Mounts } from "./harness/mounts.js";

const random = new Random(1);
const noise = (): string => Buffer.from(Array.from({ length: 3000 }, () => random.int(0, 255))).toString("base64");
const BULK = Array.from({ length: 100 }, () => [{ index: {} }, { text: noise() }]).flat();
const INDEX = { settings: { number_of_replicas: 0, refresh_interval: -1 }, mappings: { dynamic: false } };

let mounts: Mounts;
beforeAll(async () => void (mounts = await Mounts.open()));
afterAll(() => mounts.close());

async function start(data: string, settings: Record<string, string> = {}): Promise<TestNode> {
  const node = await startNode({ data, settings: { "node.processors": "1", ...settings }, command: mounts.command });
  await node.request("GET", "/_cluster/health?wait_for_status=green&timeout=60s");
  return node;
}

async function count(node: TestNode, index: string): Promise<number> {
  await node.request("POST", `/${index}/_refresh`);
  return (await node.request("GET", `/${index}/_count`)).body.count;
}

const write = async (node: TestNode, index: string) => (await node.request("POST", `/${index}/_doc`, {})).status;

test("a disk without one free block is read from, restarted on and cleared by a delete", async () => {
  const data = mounts.add("full", 24);
  // Without watermarks, nothing but the disk itself tells the node.
  const settings = { "cluster.routing.allocation.disk.threshold_enabled": "false" };
  let node = await start(data, settings);
  for (const index of ["kept", "doomed"]) await node.request("PUT", `/${index}`, INDEX);
  for (let i = 0; i < 2; i++) await node.request("POST", "/kept/_bulk?refresh=true", BULK);
  await node.request("POST", "/kept/_bulk", BULK);
  let acknowledged = 0;
  for (;;) {
    const { errors, items } = (await node.request("POST", "/doomed/_bulk", BULK)).body;
    if (errors) expect(items[0].index).toMatchObject({ status: 429, error: { type: "cluster_block_exception" } });
    if (errors) break;
    acknowledged += items.length;
  }
  mounts.fill(data);
  expect([await count(node, "kept"), await count(node, "doomed")]).toEqual([300, acknowledged]);
  for (const action of ["_flush", "_forcemerge?max_num_segments=1"]) {
    expect((await node.request("POST", `/kept/${action}`)).text).toContain("disk_full_exception");
  }
  expect(node.log.filter((line) => line.includes("a shard failed"))).toEqual([]);

  await node.kill();
  mounts.fill(data);
  node = await start(data, settings);
  mounts.fill(data);
  expect([await count(node, "kept"), await count(node, "doomed")]).toEqual([300, acknowledged]);
  expect(await write(node, "kept")).toBe(429);
  // Larger than what is left of the state file's last block.
  const alias = { filter: { term: { name: noise() + noise() } } };
  expect((await node.request("PUT", "/kept/_alias/some", alias)).status).toBe(200);
  mounts.fill(data);
  expect((await node.request("DELETE", "/doomed")).status).toBe(200);
  await eventually(async () => expect(await write(node, "kept")).toBe(201));
  expect(await count(node, "kept")).toBe(301);
  expect(await node.stop()).toBe(0);
  mounts.run(...mounts.command, "check", data);
});

test("of two disks, the full one blocks only its own index, and the dead one fails only its own shard", async () => {
  const disks = [mounts.add("a", 200), mounts.add("b", 200)];
  let node = await start(disks.join());
  const names = ["one", "two"];
  for (const index of names) {
    await node.request("PUT", `/${index}`, INDEX);
    await write(node, index);
  }
  const { uuid } = (await node.request("GET", "/one/_settings")).body.one.settings.index;
  const [onFirst, onSecond] = existsSync(mounts.outside(join(disks[0], "indices", uuid))) ? names : names.toReversed();
  expect(disks.map((disk) => readdirSync(mounts.outside(join(disk, "indices"))).length)).toEqual([1, 1]);
  const fs = async () =>
    Object.values<{ fs: object }>((await node.request("GET", "/_nodes/stats/fs")).body.nodes)[0].fs;
  expect(await fs()).toMatchObject({ total: { total_in_bytes: 400 * 2 ** 20 }, data: disks.map((path) => ({ path })) });

  // 8 MiB are past the flood stage, but enough for the shard itself.
  const filler = mounts.fill(disks[0]);
  truncateSync(filler, statSync(filler).size - 8 * 2 ** 20);
  const isBlocked = async () => (await node.request("GET", "/_cluster/state/blocks")).text.includes("flood-stage");
  await eventually(async () => expect(await isBlocked()).toBe(true));
  expect([await write(node, onFirst), await write(node, onSecond)]).toEqual([429, 201]);
  rmSync(filler);
  await eventually(async () => expect(await write(node, onFirst)).toBe(201));

  await node.stop();
  mounts.run("mount", "-o", "remount,ro", disks[0]);
  node = await startNode({ data: disks.join(), command: mounts.command });
  await node.request("GET", `/_cluster/health/${onSecond}?wait_for_status=green&timeout=60s`);
  expect(await fs()).toMatchObject({ data: [{ path: disks[1] }], failed: [{ path: disks[0] }] });
  expect([await write(node, onSecond), await count(node, onSecond)]).toEqual([201, 3]);
  expect((await node.request("GET", `/_cluster/health/${onFirst}`)).body.status).toBe("red");
  await node.request("PUT", "/later", INDEX);

  await node.stop();
  mounts.run("mount", "-o", "remount,rw", disks[0]);
  node = await start(disks.join());
  expect([await count(node, onFirst), await count(node, "later")]).toEqual([2, 0]);
  await node.stop();
});
