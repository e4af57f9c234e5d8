import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;

beforeAll(async () => {
  node = await startNode({ settings: { "http.max_content_length": "100kb" } });
  await node.request("PUT", "/fish/_doc/1?refresh", '{"name":"cod","kg":1.50}');
});

async function raw(request: string): Promise<string> {
  const socket = connect(Number(new URL(node.url).port), "127.0.0.1");
  await once(socket, "connect");
  socket.write(request);
  return text(socket);
}

test.each([
  ["GET", "/fish/_doc/1", 200, '"found":true'],
  ["HEAD", "/fish/_doc/1", 200, ""],
  ["HEAD", "/fish/_doc/2", 404, ""],
  ["GET", "/fish/_doc/1/", 200, '"found":true'],
  ["GET", "/fish/_doc/1?sauce=1&pretty", 400, "unrecognized parameter: [sauce]"],
  ["GET", "/fish/_doc/1?realtime=maybe", 400, "[realtime]"],
  ["GET", "/fish/_doc/1?format=cbor", 400, "[cbor]"],
  ["GET", "/fish/_doc/%zz", 400, "invalid escape"],
  ["GET", "/fish/_nothing/here", 400, "no handler found for uri [/fish/_nothing/here] and method [GET]"],
  ["DELETE", "/fish//", 400, "no handler found"],
  ["PUT", "/fish/_update/1", 405, "allowed: [POST]"],
  ["POST", "/_bulk", 400, "request body is required"],
  ["GET", "/none/_doc/1?filter_path=found", 404, "index_not_found_exception"],
  ["GET", "/none/_doc/1?error_trace", 404, '"stack_trace":"[none] IndexNotFoundException'],
  ["GET", "/fish/_doc/1?filter_path=_source.k*&pretty", 200, '{\n  "_source" : {\n    "kg" : 1.50\n  }\n}\n'],
  ["GET", `/fish/_mget?source_content_type=application/json&source=${encodeURIComponent('{"ids":[1]}')}`, 200, "cod"],
  ["GET", "/fish/_mget?source={}", 400, "source_content_type"],
])("%s %s answers %d", async (method, path, status, content) => {
  const reply = await node.request(method, path);
  expect(reply.status).toBe(status);
  expect(reply.text).toContain(content);
  expect(reply.headers["x-elastic-product"]).toBe("Elasticsearch");
  expect(reply.headers.etag).toBeUndefined();
});

test.each([
  ["a vendor type", '{"ids":[1]}', { "content-type": "application/vnd.elasticsearch+json; compatible-with=9" }],
  ["a charset", '{"ids":[1]}', { "content-type": "application/json;charset=UTF-8" }],
  ["a byte order mark", '\ufeff{"ids":[1]}', {}],
  ["chunked gzip", gzipSync('{"ids":[1]}'), { "content-encoding": "gzip", "transfer-encoding": "chunked" }],
])("a GET may have a body with %s", async (_, body, headers) => {
  const reply = await node.request("GET", "/fish/_mget", body, headers);
  expect(reply.body.docs[0].found).toBe(true);
  expect(reply.headers["content-type"]).toBe("application/json");
});

const large = JSON.stringify({ name: "x".repeat(200_000) });

test.each([
  ["too large", large, {}, 413],
  ["too large in chunks", large, { "transfer-encoding": "chunked" }, 413],
  ["too large once decompressed", gzipSync(large), { "content-encoding": "gzip" }, 413],
  ["not gzip", "{}", { "content-encoding": "gzip" }, 400],
  ["a form", "{}", { "content-type": "application/x-www-form-urlencoded" }, 406],
])("a body that is %s is refused and nothing is written", async (_, body, headers, status) => {
  expect((await node.request("PUT", "/fish/_doc/refused", body, headers)).body.status).toBe(status);
  expect((await node.request("HEAD", "/fish/_doc/refused")).status).toBe(404);
});

test("a URL may be long", async () => {
  const reply = await node.request("GET", `/fish/_doc/1?_source=${"other,".repeat(10_000)}name`);
  expect(reply.body._source).toEqual({ name: "cod" });
});

test("one connection serves several requests in order", async () => {
  const answers = await raw(
    "GET /fish/_doc/1 HTTP/1.1\r\n\r\nGET /fish/_doc/%C3%A9 HTTP/1.1\r\nconnection: close\r\n\r\n",
  );
  expect(answers).toMatch(/200 OK.*"cod".*404 Not Found.*"_id":"é"/s);
});

test("what is not HTTP gets an error in the usual shape", async () => {
  expect(await raw("hello\r\n\r\n")).toMatch(/^HTTP\/1.1 400.*X-Elastic-Product.*illegal_argument_exception/s);
  expect(await raw("GET /fish/_doc/é HTTP/1.1\r\n\r\n")).toContain("percent-encode");
});

test.each([
  ["POST", "/_sql", "SQL"],
  ["GET", "/_xpack", "X-Pack"],
  ["POST", "/fish/_eql/search", "EQL"],
  ["PUT", "/_search/pipeline/one", "search pipelines"],
])("%s %s is refused as not implemented", async (method, path, feature) => {
  const { status, body } = await node.request(method, path);
  expect([status, body.error.reason]).toEqual([400, expect.stringMatching(`does not implement .*${feature}`)]);
});
