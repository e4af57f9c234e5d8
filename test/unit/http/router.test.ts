import type { Method, Route } from "../../../node/http/route.js";
import { Router, splitPath } from "../../../node/http/router.js";

function route(method: Method, path: string): Route {
  return { methods: [method], privilege: "authenticated", paths: [path], handle: () => ({ text: "" }) };
}

const router = new Router([
  route("GET", "/{index}"),
  route("PUT", "/{index}"),
  route("GET", "/{index}/{type}/{id}"),
  route("GET", "/_search"),
  route("GET", "/{index}/_doc/{id}"),
  route("GET", "/_search/scroll/{scroll_id}"),
]);

test.each([
  ["GET", "/_search/", "/_search"],
  ["PUT", "/_search", "/{index}"],
  ["GET", "/_search/_doc/1", "/{index}/_doc/{id}"],
  ["GET", "/library/_doc/_odd", "/{index}/_doc/{id}"],
  ["GET", "/library/book/1", "/{index}/{type}/{id}"],
  ["GET", "/library/_unknown/1", undefined],
  ["GET", "/library/book/_unknown", undefined],
  ["GET", "/_unknown/policy/1", undefined],
])("%s %s is served by %s", (method, path, expected) => {
  expect(router.find(method, splitPath(path))?.route.paths[0]).toBe(expected);
});

test("knows which methods a path allows", () => {
  expect(router.allowedMethods(["_search"])).toEqual(["GET", "PUT"]);
});

test("refuses two routes for one path", () => {
  expect(() => new Router([route("GET", "/{a}"), route("GET", "/{b}")])).toThrow("two routes serve");
});
