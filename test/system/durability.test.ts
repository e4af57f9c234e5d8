import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startNode, type TestNode } from "../support/start-node.js";

const ONE_SHARD = { settings: { number_of_replicas: 0, refresh_interval: -1 } };

async function restart(data: string): Promise<TestNode> {
  const node = await startNode({ data });
  await node.request("GET", "/_cluster/health?wait_for_status=yellow");
  return node;
}

async function directoryOf(node: TestNode, index: string): Promise<string> {
  const { body } = await node.request("GET", `/${index}/_settings`);
  return join(node.data, "indices", body[index].settings.index.uuid, "0");
}

async function eventually(condition: () => boolean): Promise<void> {
  for (let tries = 0; tries < 3000 && !condition(); tries++) await sleep(20);
  expect(condition()).toBe(true);
}

test("kill -9 during ingest loses nothing that was acknowledged, and doubles nothing", async () => {
  let node = await startNode();
  const settings = { number_of_shards: 2, refresh_interval: "20ms", "translog.flush_threshold_size": "32kb" };
  await node.request("PUT", "/log", { settings });
  const acknowledged = new Map<string, number>();
  let serial = 0;

  for (const bulksBeforeKill of [7, 25, 40]) {
    let bulks = 0;
    const target = node;
    const client = async (): Promise<void> => {
      for (;;) {
        const numbers = Array.from({ length: 40 }, () => serial++);
        const lines = numbers.flatMap((n) => [{ index: n % 2 ? { _id: `id-${n}` } : {} }, { n, text: `line ${n}` }]);
        const reply = await target.request("POST", "/log/_bulk", lines).catch(() => undefined);
        if (!reply) return;
        expect(reply.body.errors).toBe(false);
        numbers.forEach((n, i) => acknowledged.set(reply.body.items[i].index._id, n));
        if (++bulks === bulksBeforeKill) await target.kill();
      }
    };
    await Promise.all([client(), client(), client(), client()]);

    node = await restart(node.data);
    const { hits } = (await node.request("POST", "/log/_search", { size: 10_000 })).body.hits;
    const found = new Map(hits.map((hit: { _id: string; _source: { n: number } }) => [hit._id, hit._source.n]));
    expect(new Set(found.values()).size).toBe(hits.length);
    expect([...acknowledged].filter(([id, n]) => found.get(id) !== n)).toEqual([]);
  }
  await node.stop();
});

test("a scroll keeps its files through a merge; a flush leaves only what is needed; deleting leaves nothing", async () => {
  const node = await startNode();
  await node.request("PUT", "/books", ONE_SHARD);
  const directory = await directoryOf(node, "books");
  const segments = (): string[] => readdirSync(directory).filter((name) => name.endsWith(".seg"));
  for (const id of [1, 2]) await node.request("PUT", `/books/_doc/${id}?refresh=true`, { id });
  const { _scroll_id: scroll_id } = (await node.request("POST", "/books/_search?scroll=1m", { size: 1 })).body;
  await node.request("PUT", "/books/_doc/2", { id: "2" });
  await node.request("POST", "/books/_forcemerge?max_num_segments=1");
  // The scroll's two segments and the merged one stay. The one that only the merge needed goes just after the answer.
  await eventually(() => segments().length === 3);

  const page = await node.request("POST", "/_search/scroll", { scroll_id, scroll: "1m" });
  expect([page.body.hits.hits[0]._source, segments().length]).toEqual([{ id: 2 }, 3]);
  await node.request("DELETE", "/_search/scroll", { scroll_id });
  const { total } = (await node.request("GET", "/books/_stats")).body._all;
  expect(readdirSync(directory)).toHaveLength(3);
  expect(total).toMatchObject({
    docs: { count: 2, deleted: 0 },
    store: { size_in_bytes: statSync(join(directory, segments()[0])).size },
    translog: { operations: 0 },
  });

  await node.request("DELETE", "/books");
  await eventually(() => !existsSync(join(directory, "..")));
  expect(await node.stop()).toBe(0);
});

test("shards that give a new field different types at once agree on one, and take both documents", async () => {
  const node = await startNode();
  await node.request("PUT", "/race", { settings: { number_of_shards: 4 } });
  const lines = Array.from({ length: 16 }, (_, i) => [{ index: { _id: `${i}` } }, { n: i % 2 ? 1.5 : 1 }]).flat();
  expect((await node.request("POST", "/race/_bulk?refresh=true", lines)).body.errors).toBe(false);
  expect((await node.request("GET", "/race/_count?q=n:>0")).body.count).toBe(16);
  await node.stop();
});

test("a shard whose acknowledged data is damaged or gone turns red, and the others serve on", async () => {
  const first = await startNode();
  for (const index of ["damaged", "gone", "whole"]) {
    await first.request("PUT", `/${index}`, ONE_SHARD);
    await first.request("PUT", `/${index}/_doc/1`, { title: "Moby-Dick" });
  }
  const [log, gone] = [join(await directoryOf(first, "damaged"), "translog-1"), await directoryOf(first, "gone")];
  await first.kill();
  writeFileSync(log, readFileSync(log, "latin1").replace("Moby", "Toby"), "latin1");
  rmSync(gone, { recursive: true });

  const node = await startNode({ data: first.data });
  await node.request("GET", "/_cluster/health/whole?wait_for_status=green");
  await eventually(() =>
    [/damage at byte/, /there is no commit/].every((cause) => node.log.some((line) => cause.test(line))),
  );
  const { indices } = (await node.request("GET", "/_cluster/health?level=indices")).body;
  expect(indices).toMatchObject({ damaged: { status: "red" }, gone: { status: "red" }, whole: { status: "green" } });
  expect((await node.request("GET", "/whole/_doc/1")).body._source).toEqual({ title: "Moby-Dick" });
  expect([existsSync(log), existsSync(gone)]).toEqual([true, false]);
  await node.stop();
});
