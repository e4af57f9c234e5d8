/** Where the copies of shards are, under a writer that never stops: a copy that is away while another runs falls behind. */
import type { Drain, Verdict } from "../../../../../node/http/admin-api.js";
import type { TierName } from "../../../../../operator/api/search-cluster.js";
import type { ClusterHealth } from "../../../../../operator/plan/observed.js";

export interface DataNode {
  /** Of its volume too. */
  readonly id: string;
  readonly name: string;
  readonly tier: TierName;
  readonly host: string;
  readonly zone?: string;
}

interface Copy {
  readonly node: string;
  state: "started" | "initializing" | "away";
  awaySince?: number;
  /** The copy that it is moving from. */
  replaces?: Copy;
}

export interface Shard {
  readonly index: string;
  readonly number: number;
  readonly replicas: number;
  readonly bytes: number;
  tier: TierName;
  copies: Copy[];
  /** The volumes that hold every acknowledged write. */
  inSync: string[];
}

const PREFIX = "cluster.routing.allocation";
const started = (shard: Shard): Copy[] => shard.copies.filter(({ state }) => state === "started");
const labelOf = ({ index, number }: Shard): string => `[${index}][${number}]`;

export class Shards {
  readonly all: Shard[] = [];
  /** The nodes in the cluster, by id. */
  readonly nodes = new Map<string, DataNode>();
  /** Names by id. */
  readonly draining = new Map<string, string>();
  readonly settings: Record<string, string | readonly string[]> = {};
  /** Copies that were made on a node that had none. */
  copied = 0;
  /** While set, no recovery ends. */
  isFrozen = false;

  constructor(private readonly isTime: () => boolean) {}

  leave(id: string, now: number): void {
    this.nodes.delete(id);
    for (const shard of this.all) {
      shard.copies = shard.copies.filter((copy) => copy.node !== id || !copy.replaces);
      const own = shard.copies.find((copy) => copy.node === id);
      if (own && own.state !== "away") Object.assign(own, { state: "away", awaySince: now });
    }
  }

  tick(now: number): void {
    for (const shard of this.all) {
      for (const copy of shard.copies) this.#advance(shard, copy, now);
      if (started(shard).length > 0) shard.inSync = started(shard).map(({ node }) => node);
      if (started(shard).length > 0 || shard.inSync.length === 0) this.#place(shard);
    }
  }

  #advance(shard: Shard, copy: Copy, now: number): void {
    const hasPrimary = started(shard).length > 0;
    const drop = (gone: Copy | undefined): unknown => (shard.copies = shard.copies.filter((other) => other !== gone));
    if (copy.state === "initializing" && (hasPrimary || shard.inSync.length === 0)) {
      if (this.isFrozen || !this.isTime()) return;
      drop(copy.replaces);
      Object.assign(copy, { state: "started", replaces: undefined });
    } else if (copy.state !== "started" && this.nodes.has(copy.node)) {
      if (hasPrimary || shard.inSync.length === 0) copy.state = "initializing";
      else if (shard.inSync.includes(copy.node)) copy.state = "started";
    } else if (copy.state === "away" && (hasPrimary || shard.inSync.length === 0)) {
      const delay = this.settings[`${PREFIX}.node_left.min_delay`] ? 600_000 : 60_000;
      if (this.draining.has(copy.node) || now - copy.awaySince! >= delay) drop(copy);
    }
  }

  #place(shard: Shard): void {
    if (shard.copies.some(({ state }) => state !== "started")) return;
    const isMissing = shard.copies.length <= shard.replicas;
    for (const source of [...(isMissing ? [undefined] : []), ...shard.copies]) {
      const target = this.#targets(shard, source).at(0);
      if (!target || (source && !this.#shouldMove(shard, source, target))) continue;
      shard.copies.push({ node: target.id, state: "initializing", replaces: source });
      this.copied++;
      return;
    }
  }

  #shouldMove(shard: Shard, source: Copy, target: DataNode): boolean {
    if (this.#refusal(shard, source, this.nodes.get(source.node)!)) return true;
    const isQuiet = this.all.every(({ copies }) => copies.every(({ state }) => state === "started"));
    return isQuiet && this.#load(source.node) - this.#load(target.id) > 1;
  }

  #load(id: string): number {
    return this.all.filter(({ copies }) => copies.some(({ node }) => node === id)).length;
  }

  #targets(shard: Shard, source: Copy | undefined): DataNode[] {
    return [...this.nodes.values()]
      .filter((node) => node.id !== source?.node && !this.#refusal(shard, source, node))
      .sort((a, b) => this.#load(a.id) - this.#load(b.id) || a.name.localeCompare(b.name));
  }

  /** The name of the decider that says no. */
  #refusal(shard: Shard, source: Copy | undefined, node: DataNode): string | undefined {
    const others = shard.copies.filter((copy) => copy !== source).flatMap((copy) => this.nodes.get(copy.node) ?? []);
    if (node.tier !== shard.tier) return "data_tier";
    if (this.draining.has(node.id)) return "draining";
    if (others.includes(node)) return "same_shard";
    const mayShareHost = this.settings[`${PREFIX}.same_shard.host`] === "false";
    if (!mayShareHost && others.some(({ host }) => host === node.host)) return "same_host";
    if (!this.settings[`${PREFIX}.awareness.attributes`]) return undefined;
    const peers = [...this.nodes.values()].filter(({ id, tier }) => tier === shard.tier && !this.draining.has(id));
    const allowed = Math.ceil((shard.replicas + 1) / new Set(peers.map(({ zone }) => zone)).size);
    return others.filter(({ zone }) => zone === node.zone).length >= allowed ? "awareness" : undefined;
  }

  health(): ClusterHealth {
    const count = (state: Copy["state"]): number =>
      this.all.flatMap(({ copies }) => copies.filter((copy) => copy.state === state && !copy.replaces)).length;
    const missing = this.all.reduce((sum, shard) => sum + Math.max(0, shard.replicas + 1 - started(shard).length), 0);
    const isRed = this.all.some((shard) => started(shard).length === 0 && shard.inSync.length > 0);
    return {
      status: isRed ? "red" : missing > 0 ? "yellow" : "green",
      initializing_shards: count("initializing"),
      unassigned_shards: missing - count("initializing"),
      delayed_unassigned_shards: count("away"),
    };
  }

  /** The shards whose only started copy is on that node. */
  onlyOn(id: string): Shard[] {
    return this.all.filter((shard) => started(shard).length === 1 && started(shard)[0].node === id);
  }

  mayStop(id: string): Verdict[] {
    const expectsCopy = (shard: Shard): boolean =>
      shard.copies.length > 1 || (shard.replicas > 0 && this.#targets(shard, undefined).length > 0);
    const held = this.all.filter((shard) => started(shard).some(({ node }) => node === id));
    const alone = this.onlyOn(id);
    const objections = {
      last_copy: alone.filter(expectsCopy),
      unreplicated: alone.filter((shard) => !expectsCopy(shard)),
      recovering: held.filter(({ copies }) => copies.some((copy) => copy.state !== "started" && !copy.replaces)),
    };
    return Object.entries(objections).map(([decider, shards]) => ({
      decider,
      decision: shards.length > 0 ? "NO" : "YES",
      explanation: shards.map(labelOf).join(", "),
    }));
  }

  /** A node in the cluster, or else one that was being drained when it left. */
  idOf(name: string): string | undefined {
    const present = [...this.nodes.values()].find((node) => node.name === name);
    return present?.id ?? [...this.draining].findLast((entry) => entry[1] === name)?.[0];
  }

  drain(name: string): Drain | "no_such_node" {
    const id = this.idOf(name);
    if (!id) return "no_such_node";
    const own = (shard: Shard): Copy | undefined =>
      shard.copies.find((copy) => copy.node === id && copy.state !== "away");
    const remaining = this.all.filter(
      (shard) => own(shard) ?? (started(shard).length === 0 && shard.inSync.includes(id)),
    );
    const blocked = remaining
      .filter((shard) => !shard.copies.some(({ state }) => state === "initializing"))
      .filter((shard) => !own(shard) || this.#targets(shard, own(shard)).length === 0)
      .map((shard) => {
        const others = [...this.nodes.values()].filter((node) => node.id !== id && node.tier !== "master");
        const node =
          others.find(({ tier }) => tier === shard.tier) ?? others.find(({ tier }) => tier !== "coordinator");
        const decider = node && this.#refusal(shard, own(shard), node);
        const deciders = decider ? [{ decider, decision: "NO" as const, explanation: `[${node.name}] refuses` }] : [];
        return { index: shard.index, shard: shard.number, explanation: "no other node may take the copy", deciders };
      });
    const progress =
      remaining.length === 0 ? "complete" : blocked.length < remaining.length ? "in_progress" : "stalled";
    return {
      node_id: id,
      node_name: name,
      status: this.draining.has(id) ? progress : "not_started",
      shards_remaining: remaining.length,
      shards_moving: 0,
      shards_blocked: blocked.length,
      blocked,
    };
  }
}
