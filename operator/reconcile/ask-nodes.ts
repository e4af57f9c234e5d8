/** What a cluster's nodes say. Whatever is not answered is left out, or unknown. */
import type { Drain, Masters, MayStop, NodeStatus } from "../../node/http/admin-api.js";
import { hasStatus } from "../kube/http.js";
import type { AdminClient } from "../kube/node-client.js";
import type { ClusterHealth, MasterView, ShardSize } from "../plan/observed.js";
import type { Questions } from "../plan/questions.js";
import type { ClusterAccess } from "./cluster-access.js";

const REQUESTS_AT_ONCE = 32;

export function nodePath(pod: string, action: string): string {
  return `/_cluster/nodes/${encodeURIComponent(pod)}/${action}`;
}

export function askStatuses(access: ClusterAccess): Promise<Map<string, NodeStatus>> {
  const pods = new Map(access.runningPods.map((pod) => [pod.metadata.name, pod]));
  return askEach([...pods.keys()], (name) => access.statusOf(pods.get(name)!));
}

export async function askMaster(admin: AdminClient, questions: Questions): Promise<Omit<MasterView, "shards">> {
  const askDrain = (pod: string): Promise<Drain | "no_such_node"> =>
    admin.get<Drain>(nodePath(pod, "_drain")).catch((error: unknown) => {
      if (hasStatus(error, 404)) return "no_such_node" as const;
      throw error;
    });
  const [masters, health, nodes, { persistent }, mayStop, drains] = await Promise.all([
    admin.get<Masters>("/_cluster/masters"),
    admin.get<ClusterHealth>("/_cluster/health"),
    admin.get<{ name: string }[]>("/_cat/nodes?h=name&format=json"),
    admin.get<{ persistent: MasterView["settings"] }>("/_cluster/settings?flat_settings=true"),
    askEach(questions.mayStop, (pod) => admin.get<MayStop>(nodePath(pod, "_may_stop"))),
    askEach(questions.drains, askDrain),
  ]);
  return { masters, health, joined: new Set(nodes.map(({ name }) => name)), settings: persistent, mayStop, drains };
}

export async function askShardSizes(admin: AdminClient): Promise<ShardSize[]> {
  type Row = { index: string; prirep: string; node: string | null; store: string | null };
  const rows = await admin.get<Row[]>("/_cat/shards?bytes=b&h=index,prirep,node,store&format=json");
  return rows.map(({ index, prirep, node, store }) => ({
    index,
    primary: prirep === "p",
    // A copy that is moving shows as "source -> address id target".
    node: node?.split(" ")[0] ?? null,
    bytes: store === null ? null : Number(store),
  }));
}

/** By name, the answers that came. */
export async function askEach<Answer>(
  names: readonly string[],
  ask: (name: string) => Promise<Answer | undefined>,
): Promise<Map<string, Answer>> {
  const answers = new Map<string, Answer>();
  const remaining = names.values();
  async function askRemaining(): Promise<void> {
    for (const name of remaining) {
      const answer = await ask(name).catch(() => undefined);
      if (answer !== undefined) answers.set(name, answer);
    }
  }
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, askRemaining));
  return answers;
}
