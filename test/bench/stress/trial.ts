import type { Answer, Client } from "./client.js";
import type { Target } from "./target.js";

export interface Trial {
  readonly name: string;
  /** It is not measured. */
  prepare?(client: Client): Promise<void>;
  run(record: TrialRecord): Promise<void>;
  /** It stops the node, so health checks fail meanwhile. */
  readonly crashes?: boolean;
}

/** What a trial works with, and what it has seen. */
export class TrialRecord {
  readonly answers = new Map<string, number>();
  readonly notes: string[] = [];
  readonly faults: string[] = [];
  /** Requests that ended without an answer. */
  resets = 0;

  constructor(
    readonly client: Client,
    readonly target: Target,
    /** How long a flood goes on sending. */
    readonly seconds: number,
  ) {}

  count({ status, body }: Answer, allowed: readonly number[], label = ""): void {
    const key = `${label}${status}`;
    const count = (this.answers.get(key) ?? 0) + 1;
    this.answers.set(key, count);
    if (typeof status === "string") this.resets++;
    else this.check(allowed.includes(status) || count > 1, `${key}: ${body.toString("utf8", 0, 400)}`);
  }

  check(holds: boolean, fault: string): void {
    if (!holds && !this.faults.includes(fault)) this.faults.push(fault);
  }
}

export const range = <Item>(length: number, item: (i: number) => Item): Item[] =>
  Array.from({ length }, (_, i) => item(i));

/** A new index, with a replica if there is a node for one. */
export async function createIndex(client: Client, name: string, mappings: object): Promise<void> {
  const { number_of_data_nodes: nodes } = await client.ok("GET", "/_cluster/health");
  const settings = { number_of_shards: Math.min(2, nodes), number_of_replicas: Math.min(1, nodes - 1) };
  await client.ok("DELETE", `/${name}?ignore_unavailable=true`);
  await client.ok("PUT", `/${name}`, { settings, mappings });
  await client.ok("GET", `/_cluster/health/${name}?wait_for_status=green&timeout=100s`);
}
