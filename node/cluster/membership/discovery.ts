import { TrawlError } from "../../base/errors.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import { withTimeout } from "../waiting.js";
import type { Follower } from "./follower.js";
import { MasterlessLoop } from "./masterless-loop.js";
import { findMaster, join, type MasterSighting } from "./membership-actions.js";
import { JOIN_MILLIS, PROBE_MILLIS } from "./timings.js";

export function masterEligible({ nodes }: ClusterState): NodeInfo[] {
  return [...nodes.values()].filter(({ roles }) => roles.includes("master"));
}

export function probe({ transport, clock }: ClusterOptions, address: string): Promise<MasterSighting> {
  return withTimeout(clock, PROBE_MILLIS, (signal) => transport.sendTo(address, findMaster, undefined, signal));
}

type Found = NonNullable<MasterSighting["leads"]> & { readonly address: string };

/** Looks for the master and joins it, whenever this node has none. */
export class Discovery {
  /** Where etcd says that the master is. */
  electedAddress: string | undefined;
  readonly #options: ClusterOptions;
  readonly #follower: Follower;
  readonly #seeds: readonly string[];
  readonly #loop: MasterlessLoop;

  constructor(options: ClusterOptions, follower: Follower) {
    this.#options = options;
    this.#follower = follower;
    const seeds = String(options.settings["discovery.seed_hosts"] ?? "").split(",");
    this.#seeds = seeds.map((seed) => seed.trim()).filter((seed) => seed !== "");
    this.#loop = new MasterlessLoop(options, follower.view, "has not joined a master", () => this.#attempt());
  }

  stop(): void {
    this.#loop.stop();
  }

  async #attempt(): Promise<void> {
    const { view } = this.#follower;
    const known = masterEligible(view.state).map((node) => node.transportAddress);
    const addresses = [...new Set([...this.#seeds, ...known, this.electedAddress])].filter(
      (address): address is string => address !== undefined && address !== this.#options.node.transportAddress,
    );
    const master = await Promise.any(addresses.map((address) => this.#find(address, true))).catch(
      ({ errors }: AggregateError) => {
        const reasons = addresses.map((address, i) => `[${address}]: ${TrawlError.from(errors[i]).message}`);
        throw new Error(reasons.join("; ") || "[discovery.seed_hosts] names no other node");
      },
    );
    if (view.state.masterNodeId === undefined && !this.#loop.isStopped) await this.#join(master);
  }

  async #find(address: string, mayBeReferred: boolean): Promise<Found> {
    const { leads, masterAddress } = await probe(this.#options, address);
    if (leads) return { ...leads, address };
    if (masterAddress !== undefined && mayBeReferred) return this.#find(masterAddress, false);
    throw new Error("it knows no master");
  }

  async #join(master: Found): Promise<void> {
    const { transport, clock } = this.#options;
    const { node, view, identity } = this.#follower;
    identity.pin(master);
    const request = { node, clusterUuid: master.clusterUuid, epoch: view.state.epoch, version: view.state.version };
    const { version } = await withTimeout(clock, JOIN_MILLIS, (signal) =>
      transport.sendTo(master.address, join, request, signal),
    );
    this.#follower.rejoined(master.nodeId, version);
    await view.waitFor((state) => state.masterNodeId !== undefined, PROBE_MILLIS);
  }
}
