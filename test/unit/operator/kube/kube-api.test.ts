import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { KubeConfig } from "@kubernetes/client-node";
import { KubeApi } from "../../../../operator/kube/kube-api.js";
import { BUILT_IN } from "../../../../operator/kube/resource-types.js";

let answer: (response: ServerResponse, url: URL) => void;
let last: { method?: string; url?: string; type?: string; body: string };

const server = createServer(async (request, response) => {
  last = { method: request.method, url: request.url, type: request.headers["content-type"], body: await text(request) };
  answer(response.setHeader("content-type", "application/json"), new URL(request.url!, "http://server"));
});

// Importing the real one takes seconds. The tests on Kubernetes use it.
const config = {
  getCurrentCluster: () => ({ server: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` }),
  applyToHTTPSOptions: async () => {},
};
const api = new KubeApi(config as unknown as KubeConfig, () => {});

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close().closeAllConnections());

test("applies an object as it is, whatever its fields are called", async () => {
  const object = {
    metadata: { namespace: "n", name: "logs" },
    spec: { from: [], notKnownYet: "2030-01-01T00:00:00Z" },
  };
  answer = (response) => response.end(last.body);
  expect(await api.apply(BUILT_IN.StatefulSet, object)).toEqual(object);
  expect(last).toMatchObject({
    method: "PATCH",
    url: "/apis/apps/v1/namespaces/n/statefulsets/logs?fieldManager=trawl-operator&force=true&fieldValidation=Strict",
    type: "application/apply-patch+yaml",
  });
});

test("lists every page, and says what kind the items are", async () => {
  answer = (response, { searchParams }) => {
    const isFirst = !searchParams.has("continue");
    const metadata = { resourceVersion: "7", continue: isFirst ? "more" : "" };
    response.end(JSON.stringify({ metadata, items: [{ isFirst }] }));
  };
  expect(await api.list(BUILT_IN.Pod, {})).toEqual({
    resourceVersion: "7",
    items: [true, false].map((isFirst) => ({ apiVersion: "v1", kind: "Pod", isFirst })),
  });
});

test("only a 404 means that an object is not there", async () => {
  answer = (response) => response.writeHead(404).end('{"message":"not found"}');
  expect(await api.get(BUILT_IN.Node, { name: "a" })).toBeUndefined();
  answer = (response) => response.writeHead(403).end('{"message":"forbidden"}');
  await expect(api.get(BUILT_IN.Node, { name: "a" })).rejects.toMatchObject({ status: 403, message: "forbidden" });
});

test("a watch reads events however they are cut up, and fails on an error in the stream", async () => {
  const events = [
    { type: "ADDED", object: { note: "é" } },
    { type: "ERROR", object: { code: 410, message: "too old" } },
  ];
  answer = async (response) => {
    for (const byte of Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(""))) {
      await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
    }
  };
  const seen: unknown[] = [];
  const watch = api.watch(BUILT_IN.Pod, {}, "7", new AbortController().signal, (event) => seen.push(event));
  await expect(watch).rejects.toMatchObject({ status: 410 });
  expect(seen).toEqual([events[0]]);
});
