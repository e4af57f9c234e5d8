import { readFileSync } from "node:fs";
import { eventually } from "../support/eventually.js";
import { createIndex, heldAccounts, MISHAPS, ORDINARY, readLedger } from "../support/mixed-load.js";
import { Random } from "../support/random.js";
import { startNode, type TestNode } from "../support/start-node.js";

const LIMIT_MIB = 384;
const random = new Random(1);
let node: TestNode;

beforeAll(async () => {
  node = await startNode({ settings: { "memory.limit": `${LIMIT_MIB}mb` } });
  await createIndex(node, "mixed", random, 1000);
}, 60_000);

async function expectIdleLedger(): Promise<void> {
  await eventually(async () => {
    await node.request("POST", "/_refresh");
    expect(heldAccounts(await readLedger(node))).toEqual({});
  }, 20);
}

test("the ledger shows what buffers, tombstones and scrolls hold, until they end by themselves", async () => {
  await node.request("PUT", "/held", { settings: { refresh_interval: -1, gc_deletes: "1h" } });
  for (const step of [ORDINARY.writes, ORDINARY.deletes]) await step(node, "held", random);
  const { body } = await node.request("POST", "/held/_search?scroll=1h", {});
  const accounts = Object.keys(heldAccounts(await readLedger(node)));
  expect(accounts).toEqual(expect.arrayContaining(["write_buffers", "version_maps", "reader_contexts"]));
  await node.request("POST", "/_search/scroll", { scroll_id: body._scroll_id, scroll: "1ms" });
  await node.request("PUT", "/held/_settings", { gc_deletes: "0ms" });
  await expectIdleLedger();
}, 70_000);

test.each(Object.keys(MISHAPS))(
  "the ledger returns to idle after %s",
  async (name) => {
    await MISHAPS[name](node, "mixed", random);
    await expectIdleLedger();
  },
  70_000,
);

test("a long text that is not ASCII is indexed, and a document that cannot fit fails alone", async () => {
  await node.request("PUT", "/large", {
    settings: { analysis: { analyzer: { pairs: { tokenizer: "standard", filter: ["shingle"] } } } },
    mappings: { properties: { text: { type: "text" }, pairs: { type: "text", analyzer: "pairs" } } },
  });
  const text = `${"é ".repeat(400_000)}très long`;
  const items = [{ index: {} }, { pairs: text }, { index: {} }, { text }];
  const { body } = await node.request("POST", "/large/_bulk?refresh=true", items);
  expect(body.items.map(({ index }) => index.status)).toEqual([413, 201]);
  expect(body.items[0].index.error.reason).toContain("[memory.limit]");
  const found = await node.request("POST", "/large/_count", { query: { match_phrase: { text: "é très long" } } });
  expect(found.body.count).toBe(1);
  await expectIdleLedger();
}, 70_000);

test("the process has stayed within its limit, and stops cleanly", async () => {
  if (process.platform === "linux") {
    const [, peakKib] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${node.pid}/status`, "utf8"))!;
    expect(Number(peakKib) / 1024).toBeLessThan(LIMIT_MIB);
  }
  expect(await node.stop()).toBe(0);
}, 70_000);
