/** Probes, status and metrics, in plain HTTP and without a password. Nothing here changes anything or shows users' data. */
import type { RequestListener } from "node:http";
import type { Logger } from "../../base/logger.js";
import type { MetricSet } from "../metrics/metric-set.js";
import type { NodeHealth } from "./node-health.js";

interface Page {
  readonly status?: number;
  readonly type?: string;
  readonly body: string;
}

function verdict(problem: string | undefined): Page {
  return { status: problem === undefined ? 200 : 503, body: `${problem ?? "ok"}\n` };
}

async function scrape(metrics: MetricSet | undefined): Promise<Page> {
  return metrics
    ? { type: metrics.registry.contentType, body: await metrics.scrape() }
    : verdict("the node is starting");
}

export function managementApi(
  health: NodeHealth,
  metrics: () => MetricSet | undefined,
  logger: Logger,
): RequestListener {
  const pages = new Map<string, () => Page | Promise<Page>>([
    ["/livez", () => verdict(health.sources.sickness())],
    ["/readyz", async () => verdict(await health.whyUnready())],
    ["/metrics", () => scrape(metrics())],
    ["/status", async () => ({ type: "application/json", body: JSON.stringify(await health.status()) })],
  ]);

  async function answer(method: string | undefined, path: string): Promise<Page> {
    const page = pages.get(path);
    if (!page) return { status: 404, body: `this port serves ${[...pages.keys()].join(", ")}\n` };
    if (method !== "GET" && method !== "HEAD") return { status: 405, body: "this port takes only GET and HEAD\n" };
    try {
      return await page();
    } catch (error) {
      logger.error({ err: error, path }, "request failed");
      return { status: 500, body: "failed; the node's log says why\n" };
    }
  }

  return ({ method, url = "/" }, response) =>
    void answer(method, url.split("?", 1)[0]).then(({ status = 200, type = "text/plain; charset=utf-8", body }) =>
      response.writeHead(status, { "content-type": type, allow: "GET, HEAD" }).end(body),
    );
}
