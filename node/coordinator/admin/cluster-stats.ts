import type { JsonObject } from "../../base/json.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { describeGroups, groupBy } from "../../base/group-by.js";
import { NO_COPIES, sumStats } from "./index-stats.js";
import type { NodeMetric } from "./node-actions.js";
import { copiesOf } from "./routing-json.js";
import type { SurveyedNode } from "./survey.js";
import { describeUsage } from "./usage-stats.js";

export const CLUSTER_METRICS: readonly NodeMetric[] = ["indices", "primaries", "os", "process", "jvm", "fs"];

type Figure = (node: SurveyedNode) => number | undefined;

function figuresOf(nodes: readonly SurveyedNode[], figure: Figure): number[] {
  return nodes.flatMap((node) => figure(node) ?? []);
}

function total(nodes: readonly SurveyedNode[], figure: Figure): number | undefined {
  const values = figuresOf(nodes, figure);
  return values.length > 0 ? values.reduce((sum, value) => sum + value) : undefined;
}

function range(values: readonly number[]): JsonObject | undefined {
  if (values.length === 0) return undefined;
  return {
    min: values.reduce((a, b) => Math.min(a, b)),
    max: values.reduce((a, b) => Math.max(a, b)),
    avg: values.reduce((a, b) => a + b) / values.length,
  };
}

function tally(key: string, values: readonly (string | undefined)[]): JsonObject[] {
  const known = values.filter((value) => value !== undefined);
  return Array.from(groupBy(known, String), ([value, group]) => ({ [key]: value, count: group.length }));
}

function shardCounts(state: ClusterState, nodes: readonly SurveyedNode[]): { count: number; shards: JsonObject } {
  const nodeIds = new Set<string | undefined>(nodes.map(({ info }) => info.id));
  const started = copiesOf(state, [...state.indices.values()]).filter(
    ({ copy }) => copy.state === "started" && nodeIds.has(copy.nodeId),
  );
  const counts = (copies: typeof started): Record<"shards" | "primaries" | "replication", number> => {
    const primaries = copies.filter(({ copy }) => copy.primary).length;
    return { shards: copies.length, primaries, replication: primaries && (copies.length - primaries) / primaries };
  };
  const byIndex = [...groupBy(started, ({ index }) => index).values()].map(counts);
  const { shards, primaries, replication } = counts(started);
  const index = {
    shards: range(byIndex.map((each) => each.shards)),
    primaries: range(byIndex.map((each) => each.primaries)),
    replication: range(byIndex.map((each) => each.replication)),
  };
  return { count: byIndex.length, shards: { total: shards, primaries, replication, index } };
}

/** Documents are those of the primaries; sizes are of all copies. */
export function describeIndices(state: ClusterState, nodes: readonly SurveyedNode[]): JsonObject {
  const of = (part: "indices" | "primaries"): object[] => [
    NO_COPIES,
    ...nodes.flatMap(({ stats }) => stats?.[part] ?? []),
  ];
  return {
    ...shardCounts(state, nodes),
    ...sumStats(of("primaries"), ["docs"]),
    ...sumStats(of("indices"), ["store", "segments", "fielddata", "query_cache", "completion"]),
    ...describeUsage([...state.indices.values()]),
  };
}

function describeMachines(nodes: readonly SurveyedNode[]): JsonObject {
  const sum = (figure: Figure): number | undefined => total(nodes, figure);
  const memory = sum(({ stats }) => stats?.os?.mem.total_in_bytes);
  const free = sum(({ stats }) => stats?.os?.mem.free_in_bytes);
  const freePercent = memory && free !== undefined ? Math.round((100 * free) / memory) : undefined;
  return {
    available_processors: sum(({ details }) => details?.os?.available_processors),
    names: tally(
      "name",
      nodes.map(({ details }) => details?.os?.name),
    ),
    architectures: tally(
      "arch",
      nodes.map(({ details }) => details?.os?.arch),
    ),
    mem: {
      total_in_bytes: memory,
      free_in_bytes: free,
      used_in_bytes: sum(({ stats }) => stats?.os?.mem.used_in_bytes),
      free_percent: freePercent,
      used_percent: freePercent === undefined ? undefined : 100 - freePercent,
    },
  };
}

/** As in Elasticsearch, nodes that share a host add its memory once each, and its volume once in all. */
export function describeNodes(nodes: readonly SurveyedNode[]): JsonObject {
  const sum = (figure: Figure): number | undefined => total(nodes, figure);
  const volumeOf = ({ info, stats }: SurveyedNode): string => `${info.host} ${stats?.fs?.total.total_in_bytes}`;
  const volumes = Array.from(groupBy(nodes, volumeOf).values(), ([first]) => first);
  const roles = nodes.flatMap(({ info }) => (info.roles.length > 0 ? info.roles : ["coordinating_only"]));
  return {
    count: {
      total: nodes.length,
      ...{ coordinating_only: 0, data: 0, master: 0 },
      ...describeGroups(roles, String, ({ length }) => length),
    },
    os: describeMachines(nodes),
    process: {
      cpu: { percent: sum(({ stats }) => stats?.process?.cpu.percent) },
      open_file_descriptors: range(figuresOf(nodes, ({ stats }) => stats?.process?.open_file_descriptors)),
    },
    jvm: {
      max_uptime_in_millis: range(figuresOf(nodes, ({ stats }) => stats?.jvm?.uptime_in_millis))?.max,
      versions: tally(
        "version",
        nodes.map(({ details }) => details?.runtime?.version),
      ),
      mem: {
        heap_used_in_bytes: sum(({ stats }) => stats?.jvm?.mem.heap_used_in_bytes),
        heap_max_in_bytes: sum(({ stats }) => stats?.jvm?.mem.heap_max_in_bytes),
      },
      threads: sum(({ stats }) => stats?.jvm?.threads.count),
    },
    fs: {
      total_in_bytes: total(volumes, ({ stats }) => stats?.fs?.total.total_in_bytes),
      free_in_bytes: total(volumes, ({ stats }) => stats?.fs?.total.free_in_bytes),
      available_in_bytes: total(volumes, ({ stats }) => stats?.fs?.total.available_in_bytes),
    },
    plugins: [],
    discovery_types: describeGroups(
      nodes,
      ({ info }) => (info.transportAddress === undefined ? "single-node" : "multi-node"),
      ({ length }) => length,
    ),
    trawl: {
      versions: tally(
        "version",
        nodes.map(({ details }) => details?.trawlVersion),
      ),
    },
  };
}
