import { illegalArgument, validationError } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { sumBy } from "../../../base/sum.js";
import { formatBytes } from "../../../base/units.js";
import { queryMaster } from "../../../cluster/master-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { readSnapshotStats } from "../../../lifecycle/snapshots/actions.js";
import { matchRepositories, selectNames } from "../../../lifecycle/snapshots/repository-changes.js";
import { snapshotsFor, stateOf } from "../../../lifecycle/snapshots/snapshot-client.js";
import type { ListedSnapshot } from "../../../lifecycle/snapshots/snapshot-client.js";
import { snapshotMissing } from "../../../repository/write-snapshot.js";
import { choiceParameter } from "../../checked-parameters.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";
import * as json from "./snapshot-json.js";

type SortValue = string | number;
type Position = readonly [value: SortValue, repository: string, name: string];

const SORTS = {
  start_time: (snapshot) => snapshot.startedAt,
  name: (snapshot) => snapshot.name,
  repository: (snapshot) => snapshot.repository,
  duration: json.durationOf,
  index_count: (snapshot) => json.indexNamesOf(snapshot).length,
  shard_count: (snapshot) => json.shardCountsOf(snapshot).total,
  failed_shard_count: (snapshot) => json.shardCountsOf(snapshot).failed,
} satisfies Record<string, (snapshot: ListedSnapshot, now: number) => SortValue>;

/** Those that the `repository` and `snapshot` parameters name. */
export async function requestedSnapshots(params: Parameters, node: NodeServices): Promise<ListedSnapshot[]> {
  const repositories = matchRepositories(node.cluster.state, params.list("repository"));
  const patterns = params.list("snapshot") ?? [];
  const named = patterns.filter((pattern) => pattern !== "_current");
  const all: ListedSnapshot[][] = [];
  for (const repository of repositories) {
    all.push(await snapshotsFor(node, repository, patterns, masterTimeout(params)));
  }
  const names = all.flat().map(({ name }) => name);
  const selected = new Set(
    selectNames(names, named, (name) => {
      if (!params.boolean("ignore_unavailable")) throw snapshotMissing(repositories.join(","), name);
    }),
  );
  return all.flat().filter(({ name, job }) => selected.has(name) || (job && named.length < patterns.length));
}

function filtered(params: Parameters, snapshots: ListedSnapshot[]): ListedSnapshot[] {
  const states = params.list("state")?.map((state) => state.toUpperCase());
  const patterns = params.list("slm_policy_filter");
  const policyOf = (snapshot: ListedSnapshot): string | undefined => {
    const policy = json.metadataOf(snapshot)?.policy;
    return typeof policy === "string" ? policy : undefined;
  };
  const names = snapshots.flatMap((snapshot) => policyOf(snapshot) ?? []);
  const policies = new Set<string | undefined>(selectNames(names, patterns ?? [], () => undefined));
  if (patterns?.includes("_none") ?? true) policies.add(undefined);
  return snapshots.filter(
    (snapshot) => policies.has(policyOf(snapshot)) && (states?.includes(stateOf(snapshot)) ?? true),
  );
}

function compare(a: Position, b: Position): number {
  const differing = a.findIndex((value, i) => value !== b[i]);
  return differing < 0 ? 0 : a[differing] < b[differing] ? -1 : 1;
}

interface Page {
  readonly page: ListedSnapshot[];
  readonly total: number;
  readonly remaining: number;
  readonly next: string | undefined;
}

function paged(params: Parameters, snapshots: ListedSnapshot[], now: number): Page {
  const sort = choiceParameter(params, "sort", Object.keys(SORTS) as (keyof typeof SORTS)[]) ?? "start_time";
  const direction = choiceParameter(params, "order", ["asc", "desc"]) === "desc" ? -1 : 1;
  const [size, offset] = [params.integer("size") ?? -1, params.integer("offset") ?? 0];
  const [after, from] = [params.string("after"), params.string("from_sort_value")];
  if (size === 0 || size < -1) throw validationError("size must be -1 or greater than 0");
  if (offset < 0) throw validationError("offset must not be negative");
  if (after !== undefined && (offset > 0 || from !== undefined)) {
    throw validationError("can't use after and offset or from_sort_value simultaneously");
  }
  const valueOf = (text: string): SortValue => {
    if (sort === "name" || sort === "repository") return text;
    if (!/^\d+$/.test(text)) throw illegalArgument(`[${text}] is not a value of [${sort}]`);
    return Number(text);
  };
  const positionOf = (each: ListedSnapshot): Position => [SORTS[sort](each, now), each.repository, each.name];
  const matching = snapshots
    .filter(
      (each) => from === undefined || direction * compare([positionOf(each)[0], "", ""], [valueOf(from), "", ""]) >= 0,
    )
    .sort((a, b) => direction * compare(positionOf(a), positionOf(b)));
  const [value, repository, name] = Buffer.from(after ?? "", "base64url")
    .toString()
    .split(",");
  const last: Position | undefined = after === undefined ? undefined : [valueOf(value), repository, name];
  const rest = matching.filter((each) => !last || direction * compare(positionOf(each), last) > 0).slice(offset);
  const page = size < 0 ? rest : rest.slice(0, size);
  const remaining = rest.length - page.length;
  const next = remaining > 0 ? Buffer.from(positionOf(page.at(-1)!).join(",")).toString("base64url") : undefined;
  return { page, total: matching.length, remaining, next };
}

async function indexDetails(
  node: NodeServices,
  snapshot: ListedSnapshot,
  human: boolean | undefined,
): Promise<JsonObject> {
  if (snapshot.job) return {};
  const stats = await queryMaster(node, readSnapshotStats, {
    repository: snapshot.repository,
    contents: snapshot.contents,
  });
  const entries = stats.map(([index, shards]) => {
    const bytes = sumBy(shards, (shard) => shard?.total.bytes ?? 0);
    return [
      index,
      { shard_count: shards.length, size: human ? formatBytes(bytes) : undefined, size_in_bytes: bytes },
    ] as const;
  });
  return Object.fromEntries(entries);
}

async function get({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const now = node.clock.now();
  const { page, ...paging } = paged(params, filtered(params, await requestedSnapshots(params, node)), now);
  const snapshots = [];
  for (const snapshot of page) {
    const isVerbose = params.boolean("verbose") ?? true;
    snapshots.push({
      ...(isVerbose ? json.describeSnapshot(node.cluster.state, snapshot, now) : json.describeBriefly(snapshot)),
      ...(params.boolean("index_names") === false && { indices: undefined }),
      ...(params.boolean("include_repository") === false && { repository: undefined }),
      index_details: params.boolean("index_details")
        ? await indexDetails(node, snapshot, params.boolean("human"))
        : undefined,
    });
  }
  return { json: { snapshots, ...paging } };
}

export const getSnapshotsRoute: Route = {
  methods: ["GET"],
  privilege: "cluster:monitor_snapshot",
  paths: ["/_snapshot/{repository}/{snapshot}"],
  params: [
    ...[...MASTER_PARAMS, "ignore_unavailable", "verbose", "index_names", "index_details", "include_repository"],
    ...["sort", "order", "size", "offset", "after", "from_sort_value", "slm_policy_filter", "state"],
  ],
  handle: get,
};
