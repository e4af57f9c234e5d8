import { TrawlError } from "../../base/errors.js";
import type { ClusterOptions } from "../cluster-options.js";
import { campaign, readLeader, type Leader, type Term } from "../etcd/election.js";
import { EtcdStateStore, holdsState } from "../etcd/etcd-state-store.js";
import type { KeyValueStore } from "../etcd/key-value-store.js";
import { decodeState, encodeChanges } from "../store/state-codec.js";
import { sleep } from "../waiting.js";
import { masterEligible, probe, type Discovery } from "./discovery.js";
import { isNewer, type Follower } from "./follower.js";
import { mayFound } from "./founding.js";
import { Leadership } from "./leadership.js";
import { MasterlessLoop } from "./masterless-loop.js";
import { newEpoch } from "./new-epoch.js";
import type { Office } from "./office.js";
import { keepIdentity } from "./state-diff.js";

/** A master may be silent because it is loading a large state. One that refuses the connection is gone. */
const SILENT_PROBES = 3;
/** Leaves the next election to the others. */
const FAILED_TAKE_OVER_MILLIS = 2000;

export interface CandidateParts {
  readonly etcd: KeyValueStore;
  readonly follower: Follower;
  readonly discovery: Discovery;
  readonly office: Office;
}

/** Stands for election whenever this node has no master, and leads for as long as its term lasts. */
export class Candidate {
  readonly #options: ClusterOptions;
  readonly #parts: CandidateParts;
  readonly #loop: MasterlessLoop;
  #term: Term | undefined;
  #leading: Promise<void> | undefined;
  #suspect: { readonly lease: string; readonly silentProbes: number } | undefined;

  constructor(options: ClusterOptions, parts: CandidateParts) {
    this.#options = options;
    this.#parts = parts;
    this.#loop = new MasterlessLoop(options, parts.follower.view, "cannot be elected", () => this.#attempt());
  }

  get unreachableLease(): string | undefined {
    return this.#suspect && this.#suspect.silentProbes >= SILENT_PROBES ? this.#suspect.lease : undefined;
  }

  /** Resigns, if this node leads. */
  async stop(): Promise<void> {
    this.#loop.stop();
    this.#term?.end("this node is stopping");
    await this.#leading;
  }

  async #attempt(): Promise<void> {
    const { node, settings, disk, dataPaths, clock } = this.#options;
    const { etcd, discovery } = this.#parts;
    const leader = await readLeader(etcd);
    discovery.electedAddress = leader?.address;
    if (leader) {
      if (!(await this.#isGone(leader))) return;
      await etcd.revokeLease(leader.lease);
    }
    if (!(await holdsState(etcd)) && !mayFound(settings, node.id, disk, dataPaths[0])) {
      this.#parts.follower.identity.checkUuid("");
      throw new Error(`etcd holds no cluster, and [cluster.found] does not let this node [${node.id}] found one`);
    }
    if (this.#loop.isStopped) return;
    const term = await campaign(etcd, clock, { nodeId: node.id, address: node.transportAddress ?? "" });
    if (!term) return;
    const leading = this.#lead(term);
    this.#leading = leading.catch(() => undefined);
    try {
      await leading;
    } catch (error) {
      if (TrawlError.from(error).type === "not_master_exception") return;
      this.#options.logger.error({ reason: TrawlError.from(error).message }, "was elected, but cannot take over");
      await sleep(clock, FAILED_TAKE_OVER_MILLIS);
    }
  }

  /**
   * Waiting for a dead master's lease would take seconds, so a majority that cannot reach it ends the lease early. A
   * mistake costs only an election, because the election key fences every commit.
   */
  async #isGone({ nodeId, address, lease }: Leader): Promise<boolean> {
    const { node } = this.#options;
    if (nodeId === node.id && address === node.transportAddress) return true;
    try {
      await probe(this.#options, address);
      this.#suspect = undefined;
    } catch (error) {
      const earlier = this.#suspect?.lease === lease ? this.#suspect.silentProbes : 0;
      const isSilent = TrawlError.from(error).type === "timeout_exception";
      this.#suspect = { lease, silentProbes: isSilent ? earlier + 1 : SILENT_PROBES };
    }
    if (this.unreachableLease !== lease) return false;
    const masters = masterEligible(this.#parts.follower.view.state);
    const witnesses = masters.filter(({ id }) => id !== node.id && id !== nodeId);
    const answers = await Promise.allSettled(
      witnesses.map((other) => probe(this.#options, other.transportAddress ?? "")),
    );
    const agreeing = answers.filter(
      (answer) => answer.status === "fulfilled" && answer.value.unreachableLease === lease,
    );
    return agreeing.length > 0 && 1 + agreeing.length > masters.length / 2;
  }

  async #lead(term: Term): Promise<void> {
    const { node, settings, disk, dataPaths, clock, logger } = this.#options;
    const { etcd, follower, office } = this.#parts;
    this.#term = term;
    if (this.#loop.isStopped) term.end("this node is stopping");
    try {
      const store = new EtcdStateStore(etcd, term, clock);
      const loaded = await store.load();
      const found = decodeState(loaded);
      const stored = loaded.isRestored ? newEpoch(found, clock.now()) : found;
      if (stored.version > 0) follower.identity.pin(stored);
      else if (!mayFound(settings, node.id, disk, dataPaths[0])) throw new Error("etcd has lost the cluster state");
      if (isNewer(follower.view.state, stored)) throw new Error("etcd holds an older state than this node has applied");
      if (loaded.isRestored) {
        await store.commit(found.version, encodeChanges(found, stored), stored.version);
        logger.warn({ epoch: stored.epoch }, "etcd was restored from a backup: each shard's primary has to be chosen");
      }
      const leadership = new Leadership(this.#options, store, keepIdentity(follower.view.state, stored), follower);
      await office.enter(leadership);
      logger.info({ version: leadership.master.state.version }, "elected as the master");
      follower.lose(node.id, await term.ended);
    } finally {
      term.end("it could not take over");
      follower.lose(node.id, "it could not take over");
      await Promise.all([office.vacate(), term.resign()]);
    }
  }
}
