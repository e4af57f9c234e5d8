import type { IncomingMessage, RequestListener } from "node:http";
import { SEARCH_PHASES } from "../../base/timings.js";
import { Router, splitPath } from "../../http/router.js";
import { routes } from "../../http/routes.js";
import type { MetricSet } from "./metric-set.js";

const CLIENT_HUNG_UP = 499;
const MAIN_APIS = [
  { api: "_search", method: "POST" },
  { api: "_bulk", method: "POST" },
];

/** The first fixed word of the route's path, such as `_search`. Nothing that a client makes up becomes a label. */
function labelsOf(router: Router, { method = "", url = "/" }: IncomingMessage): Record<"api" | "method", string> {
  const parts = splitPath(url.split("?", 1)[0]);
  const endpoint = router.find(method, parts);
  if (!endpoint) return { api: "unknown", method: "unknown" };
  const word = parts.find((_, i) => endpoint.parameterNames[i] === undefined);
  return { api: word ?? (endpoint.typed ? "_doc" : parts.length > 0 ? "index" : "root"), method };
}

/** Counts the requests that go to `next`, those that it refuses unread too. */
export function measureRequests(metrics: MetricSet, next: RequestListener): RequestListener {
  const router = new Router(routes);
  const requests = metrics.counter("http_requests_total", "Requests of clients.", ["api", "method", "status"]);
  const durations = metrics.histogram(
    "http_request_duration_seconds",
    "From a request's headers to the end of its response.",
    ["api", "method"],
  );
  for (const labels of MAIN_APIS) {
    durations.zero(labels);
    for (const status of [200, 429, 500, 503]) requests.inc({ ...labels, status }, 0);
  }
  let running = 0;
  metrics.add("http_requests_running", "Requests that have not been answered yet.", () => running);
  metrics.watch(
    SEARCH_PHASES,
    "phase",
    "search_phase_duration_seconds",
    "The phases of searches that this node coordinates.",
  );

  return (request, response) => {
    const labels = labelsOf(router, request);
    const startedAt = performance.now();
    running++;
    response.once("close", () => {
      running--;
      requests.inc({ ...labels, status: response.writableEnded ? response.statusCode : CLIENT_HUNG_UP });
      durations.observe(labels, (performance.now() - startedAt) / 1000);
    });
    next(request, response);
  };
}
