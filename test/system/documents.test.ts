import { Random } from "../support/random.js";
import { startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;

beforeAll(async () => {
  node = await startNode({ settings: { "action.auto_create_index": "-manual*,*" } });
});

async function failure(method: string, path: string, body?: unknown): Promise<string> {
  const { status, body: reply } = await node.request(method, path, body);
  return `${status} ${reply.error?.type}: ${reply.error?.reason}`;
}

describe("single documents", () => {
  test("a document's life", async () => {
    const created = await node.request("PUT", "/life/_doc/a%2Fb", '{"9":1.50,"box":{"x":1}}');
    expect([created.status, created.headers.location]).toEqual([201, "/life/_doc/a%2Fb"]);
    expect(created.text).toBe(
      '{"_index":"life","_id":"a/b","_version":1,"result":"created","_shards":{"total":2,"successful":1,"failed":0},"_seq_no":0,"_primary_term":1}',
    );
    expect(await failure("PUT", "/life/_create/a%2Fb", {})).toMatch(/^409 version_conflict/);

    const updated = await node.request("POST", "/life/_update/a%2Fb?_source=box", { doc: { box: { y: 2 } } });
    expect(updated.body).toMatchObject({ result: "updated", _version: 2, get: { _source: { box: { x: 1, y: 2 } } } });
    const again = await node.request("POST", "/life/_update/a%2Fb", { doc: { box: { y: 2 } } });
    expect(again.body).toMatchObject({ result: "noop", _version: 2, _shards: { total: 0 } });
    expect((await node.request("GET", "/life/_source/a%2Fb")).text).toBe('{"9":1.50,"box":{"x":1,"y":2}}');

    expect(await failure("DELETE", "/life/_doc/a%2Fb?if_seq_no=0&if_primary_term=1")).toMatch(/^409/);
    expect((await node.request("DELETE", "/life/_doc/a%2Fb?if_seq_no=1&if_primary_term=1")).body.result).toBe(
      "deleted",
    );
    expect((await node.request("GET", "/life/_doc/a%2Fb")).body).toEqual({ _index: "life", _id: "a/b", found: false });
    expect(await failure("POST", "/life/_update/a%2Fb", { doc: {} })).toMatch(/^404 document_missing/);
  });

  test.each([
    ["PUT", "/unmade/_doc/1?version=2", {}, "400 action_request_validation_exception"],
    ["PUT", "/unmade/_doc/1?if_seq_no=1", {}, "primary term is [0]"],
    ["PUT", "/unmade/_doc/1?refresh=soon", {}, "refresh: [soon]"],
    ["PUT", "/unmade/_doc/1?timeout=5", {}, "[timeout]"],
    ["PUT", "/unmade/_doc/1?pipeline=tidy", {}, "[tidy] does not exist"],
    ["PUT", "/unmade/_doc/1?require_alias", {}, "is not an alias"],
    ["PUT", `/unmade/_doc/${"%C3%A9".repeat(257)}`, {}, "was: 514"],
    ["POST", "/unmade/_update/1", { script: {} }, "must specify either [source]"],
    ["DELETE", "/unmade/_doc/1", undefined, "404 index_not_found_exception"],
    ["PUT", "/manual-1/_doc/1", {}, "404 index_not_found_exception"],
    ["PUT", "/Upper/_doc/1", {}, "400 invalid_index_name_exception"],
  ])("a refused write creates no index (%#)", async (method, path, body, expected) => {
    expect(await failure(method, path, body)).toContain(expected);
    expect((await node.request("HEAD", `/${path.split("/")[1]}`)).status).toBe(404);
  });

  test("typed URLs work, with a warning", async () => {
    const written = await node.request("POST", "/library/book?consistency=quorum", { title: "Nets" });
    expect(written.headers.warning).toMatch(/types removal.*consistency/);
    await node.request("POST", `/library/book/${written.body._id}/_update`, { doc: { year: 1999 } });
    const read = await node.request("GET", `/library/book/${written.body._id}`);
    expect(read.body._source).toEqual({ title: "Nets", year: 1999 });
  });

  test("routing comes from the request or an alias, and can be required", async () => {
    const definition = { settings: { number_of_shards: 5 }, mappings: { _routing: { required: true } } };
    await node.request("PUT", "/routed", { ...definition, aliases: { art: { routing: "art" } } });
    await node.request("PUT", "/art/_doc/1", {});
    expect((await node.request("GET", "/routed/_doc/1?routing=art")).body).toMatchObject({
      found: true,
      _routing: "art",
    });
    expect((await node.request("GET", "/routed/_doc/1?routing=tech")).status).toBe(404);
    expect(await failure("GET", "/routed/_doc/1")).toMatch(/^400 routing_missing_exception/);
    expect(await failure("PUT", "/art/_doc/1?routing=tech", {})).toMatch(/^400.*has index routing/);
  });

  test("a write waits for copies only if they can exist, and respects a block", async () => {
    await node.request("PUT", "/copies");
    expect(await failure("PUT", "/copies/_doc/1?wait_for_active_shards=all&timeout=10ms", {})).toMatch(
      /^503 unavailable_shards/,
    );
    expect(await failure("PUT", "/copies/_doc/1?wait_for_active_shards=3", {})).toMatch(/^400/);
    await node.request("PUT", "/copies/_settings", { "index.blocks.write": true });
    expect(await failure("PUT", "/copies/_doc/1", {})).toMatch(/^403 cluster_block_exception/);
    expect((await node.request("HEAD", "/copies/_doc/1")).status).toBe(404);
  });

  test("reads honour realtime, stored fields and the mapping's excludes", async () => {
    const mappings = { _source: { excludes: ["hidden"] }, properties: { n: { type: "integer", store: true } } };
    await node.request("PUT", "/reads", { settings: { refresh_interval: -1 }, mappings });
    await node.request("PUT", "/reads/_doc/1", { n: "7", hidden: true });
    expect((await node.request("GET", "/reads/_doc/1?realtime=false")).status).toBe(404);
    const docs = [{ _id: 1 }, { _id: 1, stored_fields: "n" }, { _id: 2 }, { _index: "absent", _id: 1 }];
    const [whole, stored, missing, failed] = (await node.request("POST", "/reads/_mget", { docs })).body.docs;
    expect([whole._source, stored._source, stored.fields]).toEqual([{ n: "7" }, undefined, { n: [7] }]);
    expect([missing.found, failed.error.type]).toEqual([false, "index_not_found_exception"]);
  });
});

describe("bulk", () => {
  test("a bad item fails alone, and the reply is compact and in order", async () => {
    const reply = await node.request("POST", "/mixed/_bulk", [
      ...[{ index: { _id: 1, _type: "_doc" } }, { n: 1 }],
      ...[{ index: { _id: "2" } }, { n: "many" }],
      ...[{ create: { _id: "1" } }, {}],
      ...[{ update: { _id: "1" } }, { dock: {} }],
      ...[{ index: { _index: "Bad" } }, {}],
      ...[{ index: { _id: "" } }, {}],
      ...[{ update: { _id: "1", _source: true } }, { doc: { m: 2 } }],
      { delete: { _id: "9" } },
    ]);
    expect(reply.text).toMatch(/^\{"took":\d+,"errors":true,"items":\[\{"index":\{"_index":"mixed","_id":"1"/);
    const items = reply.body.items.flatMap(Object.values);
    expect(items.map((item: { status: number }) => item.status)).toEqual([201, 400, 409, 400, 400, 400, 200, 404]);
    expect(items[6].get._source).toEqual({ n: 1, m: 2 });
  });

  test("a bad action line fails the whole request before anything is written", async () => {
    const lines = [{ index: {} }, { filler: "x".repeat(100_000) }, { upsert: {} }, {}];
    expect(await failure("POST", "/whole/_bulk", lines)).toMatch(/^400.*line \[3\]/);
    expect((await node.request("HEAD", "/whole")).status).toBe(404);
  });

  test.each([20, 3000])("%d random actions on several shards and names agree with a map", async (count) => {
    const [first, second, alias] = ["first", "second", "alias"].map((name) => `${name}-${count}`);
    await node.request("PUT", `/${first}`, { settings: { number_of_shards: 3 }, aliases: { [alias]: {} } });
    const random = new Random(count);
    const model = new Map<string, object>();
    const lines: object[] = [{ index: { _index: second, _id: "seed" } }, {}];
    const expected = [`${second}/seed created`];
    for (let n = 0; n < count; n++) {
      const target = { _index: random.pick([first, second, alias]), _id: `é"${random.int(0, 50)}` };
      const key = `${target._index === second ? second : first}/${target._id}`;
      const kind = random.pick(["index", "update", "delete"]);
      const old = model.get(key);
      const doc = { [random.pick(["a", "b"])]: n };
      lines.push({ [kind]: target });
      if (kind === "delete") model.delete(key);
      else {
        lines.push(kind === "index" ? doc : { doc, doc_as_upsert: true });
        model.set(key, kind === "index" ? doc : { ...old, ...doc });
      }
      expected.push(`${key} ${kind === "delete" ? (old ? "deleted" : "not_found") : old ? "updated" : "created"}`);
    }
    const { body } = await node.request("POST", "/_bulk", lines);
    const items: Record<string, string>[] = body.items.flatMap(Object.values);
    expect(items.map(({ _index, _id, result }) => `${_index}/${_id} ${result}`)).toEqual(expected);
    expect(body.errors).toBe(false);
    const docs = [...model.keys()].map((key) => ({ _index: key.split("/")[0], _id: key.split("/")[1] }));
    const stored = (await node.request("POST", "/_mget", { docs })).body.docs;
    expect(stored.map((doc: { _source: object }) => doc._source)).toEqual([...model.values()]);
  });
});
