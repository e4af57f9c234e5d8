import { illegalArgument } from "../../../base/errors.js";
import type { NodeInfo } from "../../../cluster/cluster-state.js";
import { askNodes } from "../../../coordinator/admin/ask-nodes.js";
import { STATS_TIMEOUT_MILLIS } from "../../../coordinator/admin/index-stats.js";
import { sampleThreads } from "../../../coordinator/admin/thread-samples.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { choiceParameter, positiveParameter } from "../../checked-parameters.js";
import { callTree } from "../../profiles/call-tree.js";
import { cpuprofile } from "../../profiles/cpuprofile.js";
import { flameGraph } from "../../profiles/flame-graph.js";
import { hotThreadsLines } from "../../profiles/hot-threads-text.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";
import { selectedNodes } from "./nodes-request.js";

const MAX_INTERVAL_SECONDS = 10;
const MAX_PROFILE_SECONDS = 60;

function boundedMillis(params: Parameters, name: string, maxSeconds: number): number | undefined {
  const millis = params.duration(name);
  if (millis === undefined || (millis >= 1 && millis <= 1000 * maxSeconds)) return millis;
  throw illegalArgument(`[${name}] must be from 1ms to ${maxSeconds}s, but was [${params.string(name)}]`);
}

async function hotThreads({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const millis = boundedMillis(params, "interval", MAX_INTERVAL_SECONDS) ?? 500;
  choiceParameter(params, "type", ["cpu"]);
  choiceParameter(params, "sort", ["cpu", "total"]);
  const options = {
    threads: positiveParameter(params, "threads") ?? 3,
    stacks: positiveParameter(params, "snapshots") ?? 10,
    ignoresIdle: params.boolean("ignore_idle_threads") ?? true,
  };
  const heading =
    `   Hot threads at ${new Date(node.clock.now()).toISOString()}, interval=${millis}ms, ` +
    `busiestThreads=${options.threads}, ignoreIdleThreads=${options.ignoresIdle}:`;
  const timeout = millis + Math.max(0, params.duration("timeout") ?? STATS_TIMEOUT_MILLIS);
  const { answers, failures } = await askNodes(
    node,
    selectedNodes(node, params.list("nodes")),
    sampleThreads,
    millis,
    timeout,
  );
  const title = ({ name, id, host, roles }: NodeInfo): string => `::: {${name}}{${id}}{${host}}{${roles.join(",")}}`;
  const lines = [
    ...answers.flatMap(({ info, response }) => [title(info), heading, "", ...hotThreadsLines(response, options)]),
    ...failures.flatMap(({ info, error }) => [title(info), `   failed: ${error.message}`, ""]),
  ];
  return { text: lines.map((line) => `${line}\n`).join("") };
}

async function cpuProfile(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params, signal } = request;
  const millis = boundedMillis(params, "duration", MAX_PROFILE_SECONDS) ?? 10_000;
  const format = choiceParameter(params, "format", ["cpuprofile", "svg"]);
  const nodes = selectedNodes(node, params.list("nodes"));
  if (nodes.length !== 1) {
    throw illegalArgument(`a profile is of one node, but [${params.string("nodes")}] selects [${nodes.length}]`);
  }
  const [{ id, name }] = nodes;
  const threads = await node.copies.watch.send(id, sampleThreads, millis, { signal });
  const tree = callTree(threads);
  for (const thread of threads) {
    if (thread.millis === undefined)
      request.warn(`thread [${thread.name}] did not answer, and is missing from the profile`);
  }
  if (format !== "svg") return { json: cpuprofile(tree) };
  const title = `${name}: ${threads.length} threads, busy for ${tree.totalMillis.toFixed(0)} ms in all during ${millis} ms`;
  return { text: flameGraph(tree, title), mediaType: "image/svg+xml" };
}

export const threadProfileRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_nodes/hot_threads", "/_nodes/{nodes}/hot_threads"],
    params: ["interval", "threads", "snapshots", "ignore_idle_threads", "type", "sort", "timeout"],
    handle: hotThreads,
  },
  {
    methods: ["GET"],
    privilege: "cluster:manage",
    paths: ["/_nodes/{nodes}/cpu_profile"],
    params: ["duration", "format"],
    handle: cpuProfile,
  },
];
