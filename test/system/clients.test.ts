import { Client as OpenSearchClient } from "@opensearch-project/opensearch";
import { Client as ElasticClient } from "es8";
import { startNode, type TestNode } from "../support/start-node.js";

const DOCUMENTS = Array.from({ length: 250 }, (_, n) => ({ n, fish: n % 5 === 0 ? "cod" : "herring" }));
const NUMBERS = DOCUMENTS.map(({ n }) => n);

let node: TestNode;

beforeAll(async () => {
  node = await startNode();
});

test("Elastic's client 8 indexes, bulks, searches and scrolls", async () => {
  const client = new ElasticClient({ node: node.url, compression: true });
  const index = "elastic";
  expect(await client.ping()).toBe(true);
  await client.indices.create({ index, settings: { number_of_shards: 2, refresh_interval: "50ms" } });
  await client.index({ index, id: "a/b", document: { fish: "ling" }, refresh: "wait_for" });
  expect((await client.get({ index, id: "a/b" }))._source).toEqual({ fish: "ling" });
  await expect(client.create({ index, id: "a/b", document: {} })).rejects.toThrow("version_conflict_engine_exception");
  await client.delete({ index, id: "a/b" });

  const onDocument = () => ({ index: { _index: index } });
  const stats = await client.helpers.bulk({ datasource: DOCUMENTS, onDocument, refreshOnCompletion: true });
  expect(stats).toMatchObject({ successful: 250, failed: 0 });
  expect((await client.search({ index, query: { match: { fish: "cod" } } })).hits.total).toEqual({
    value: 50,
    relation: "eq",
  });

  const scrolled = [];
  for await (const { n } of client.helpers.scrollDocuments<{ n: number }>({ index, size: 60, sort: "n" }))
    scrolled.push(n);
  expect(scrolled).toEqual(NUMBERS);
  await client.close();
});

test("OpenSearch's client indexes, bulks, searches and scrolls", async () => {
  const client = new OpenSearchClient({ node: node.url });
  const index = "opensearch";
  await client.index({ index, id: "1", body: { fish: "ling" }, refresh: true });
  expect((await client.exists({ index, id: "1" })).body).toBe(true);
  await client.delete({ index, id: "1" });

  const onDocument = () => ({ index: { _index: index } });
  const stats = await client.helpers.bulk({ datasource: DOCUMENTS, onDocument, refreshOnCompletion: true });
  expect(stats).toMatchObject({ successful: 250, failed: 0 });
  const found = await client.search({ index, body: { query: { match: { fish: "cod" } } } });
  expect(found.body.hits.total).toEqual({ value: 50, relation: "eq" });

  const scrolled = [];
  for await (const { n } of client.helpers.scrollDocuments<{ n: number }>({ index, size: 60, body: { sort: "n" } }))
    scrolled.push(n);
  expect(scrolled).toEqual(NUMBERS);
  await client.close();
});
