import { startNode } from "../support/start-node.js";

let node: Awaited<ReturnType<typeof startNode>>;

beforeAll(async () => {
  node = await startNode();
  await node.request("PUT", "/articles", {
    settings: {
      "analyze.max_token_count": 3,
      analysis: { normalizer: { folded: { filter: ["lowercase", "asciifolding"] } } },
    },
    mappings: {
      properties: { body: { type: "text", analyzer: "english" }, author: { type: "keyword", normalizer: "folded" } },
    },
  });
});
afterAll(() => node.stop());

test("the texts count as the values of a field", async () => {
  const { body } = await node.request("POST", "/articles/_analyze", { field: "body", text: ["The ponies", "ran"] });
  expect(body.tokens).toEqual([
    { token: "poni", start_offset: 4, end_offset: 10, type: "<ALPHANUM>", position: 1 },
    { token: "ran", start_offset: 11, end_offset: 14, type: "<ALPHANUM>", position: 102 },
  ]);
});

test.each([{ field: "author" }, { normalizer: "folded" }])("%j gives one normalized token", async (choice) => {
  const { body } = await node.request("POST", "/articles/_analyze", { ...choice, text: "Émile Zola" });
  expect(body.tokens).toMatchObject([{ token: "emile zola" }]);
});

test("explain shows each stage", async () => {
  const { body } = await node.request("POST", "/_analyze", {
    char_filter: ["html_strip"],
    tokenizer: "whitespace",
    filter: [{ type: "stop", stopwords: ["x"] }],
    text: "x <b>Y",
    explain: true,
  });
  expect(body.detail).toMatchObject({
    charfilters: [{ name: "html_strip", filtered_text: ["x Y"] }],
    tokenizer: { name: "whitespace", tokens: [{ token: "x" }, { token: "Y", start_offset: 5 }] },
    tokenfilters: [{ name: "__anonymous__stop", tokens: [{ token: "Y", position: 1, bytes: "[59]" }] }],
  });
});

test.each([
  [{ text: "a b c d" }, "allowed maximum of [3]"],
  [{ text: "a ".repeat(100_000) }, "allowed maximum of [3]"],
  [{ text: "a", analyzer: "nope" }, "failed to find analyzer [nope]"],
  [{ text: "a", analyser: "standard" }, "unknown field [analyser]"],
  [{ analyzer: "standard" }, "text is missing"],
])("faulty request %# is refused", async (request, reason) => {
  const { status, body } = await node.request("POST", "/articles/_analyze", request);
  expect([status, body.error.reason]).toEqual([400, expect.stringContaining(reason)]);
});
