import type { Random } from "../../support/random.js";
import type { Administrator } from "../administrator.js";
import type { Clients } from "../clients.js";
import type { SimulatedCluster } from "../simulated-cluster.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import type { World } from "../world/world.js";

/** Long enough for the master to fail a silent node, and for its own lease to end. */
export const PAST_EVERY_TIMEOUT_MILLIS = 5000;

export type Undo = () => void;

/** Everything that a fault can use. */
export class Stage {
  readonly world: World;
  readonly random: Random;

  constructor(
    readonly cluster: SimulatedCluster,
    readonly clients: Clients,
    readonly admin: Administrator,
  ) {
    this.world = cluster.world;
    this.random = cluster.world.random;
  }

  sleep(leastMillis: number, mostMillis: number): Promise<void> {
    return this.world.scheduler.sleep(this.world.span(leastMillis, mostMillis));
  }

  /** Leaves a fault in place, too briefly to be noticed or else long enough, and ends it under writes. */
  async hold(undos: readonly Undo[], isLong = this.random.chance(0.5)): Promise<void> {
    await (isLong
      ? this.sleep(PAST_EVERY_TIMEOUT_MILLIS - 1500, PAST_EVERY_TIMEOUT_MILLIS + 2000)
      : this.sleep(5, 2000));
    this.clients.burst();
    await this.sleep(0.5, 15);
    this.world.trace.note("fault", "ends");
    for (const undo of undos) undo();
  }

  cut(from: string, to: string): Undo {
    this.world.trace.note("fault", `cuts ${from} -> ${to}`);
    return this.cluster.network.cut(from, to);
  }

  refuse(from: string, to: string): Undo {
    this.world.trace.note("fault", `refuses ${from} -> ${to}`);
    return this.cluster.network.refuse(from, to);
  }

  /** Both ways, between each of these and each of those. */
  separate(these: readonly string[], those = this.cluster.hosts.filter((host) => !these.includes(host))): Undo[] {
    return these.flatMap((one) => those.flatMap((other) => [this.cut(one, other), this.cut(other, one)]));
  }

  /** Returns what starts the node again. */
  kill(node: SimulatedNode, hasLostPower = this.random.chance(0.4)): Undo {
    node.kill(hasLostPower);
    return () => node.start();
  }

  pause({ name, process }: SimulatedNode): Undo {
    this.world.trace.note("fault", `pauses ${name}`);
    return process?.pause() ?? (() => undefined);
  }

  otherThan(node: SimulatedNode): SimulatedNode {
    return this.random.pick(this.cluster.nodes.filter((other) => other !== node));
  }
}
