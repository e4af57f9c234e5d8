import type { Clock } from "../../base/clock.js";
import type { JsonObject } from "../../base/json.js";

interface Timing {
  /** From sending a read to its answer. */
  responseMillis: number;
  /** The part of that in which a worker ran it. */
  serviceMillis: number;
}

interface NodeLoad extends Timing {
  /** By `clock.elapsed`. */
  measuredAt: number;
  outstanding: number;
  lastTurn: number;
}

const UNMEASURED: Timing = { responseMillis: 0, serviceMillis: 0 };

/** How much of a moving average each new measurement leaves. */
const MEMORY = 0.7;
/** A node that is not asked is not measured, so what is known of it fades until it seems as good as the best. */
const HALF_LIFE_MILLIS = 2000;
/** Requests that wait count for something even where the work is too short to time. */
const MIN_SERVICE_MILLIS = 1;
const FAILURE_MILLIS = 100;

// Timings are noisy, so a node is as good as the best one up to this factor and margin.
const EQUAL_FACTOR = 2;
const EQUAL_MARGIN_MILLIS = 5;
/** A read of its own copy spares two nodes a message each way, so a node keeps it while it is at most so much slower. */
const OWN_FACTOR = 1.5;

/** Adaptive replica selection: what this coordinator has seen of each node's speed, and whose turn it is. */
export class NodeRanking {
  readonly #loads = new Map<string, NodeLoad>();
  #latestResponseMillis = 0;
  #turns = 0;

  constructor(private readonly clock: Clock) {}

  /** Those of the nodes that should answer about as soon as any; or `own` alone, if it is nearly the best. */
  fastest(nodeIds: readonly string[], own: string): string[] {
    const expected = this.#expectedMillis(nodeIds.map((nodeId) => this.#load(nodeId)));
    const least = Math.min(...expected);
    if (expected[nodeIds.indexOf(own)] <= OWN_FACTOR * least) return [own];
    return nodeIds.filter((_, i) => expected[i] <= EQUAL_FACTOR * least + EQUAL_MARGIN_MILLIS);
  }

  /** The node that has waited longest for its turn, which it now has. */
  takeTurn(nodeIds: readonly string[]): string {
    const next = nodeIds.reduce((a, b) => (this.#load(b).lastTurn < this.#load(a).lastTurn ? b : a));
    this.#load(next).lastTurn = ++this.#turns;
    return next;
  }

  /** Counts `read` as outstanding until it settles, and learns from how long it took. */
  async measure<Response>(
    nodeId: string,
    read: Promise<Response>,
    serviceMillisOf: ((response: Response) => number) | undefined,
  ): Promise<Response> {
    const load = this.#load(nodeId);
    const sentAt = this.clock.elapsed();
    load.outstanding++;
    try {
      const response = await read;
      const timing = { responseMillis: this.clock.elapsed() - sentAt, serviceMillis: serviceMillisOf?.(response) ?? 0 };
      this.#latestResponseMillis = timing.responseMillis;
      Object.assign(load, blend(load, timing, MEMORY * this.#freshness(load)), { measuredAt: this.clock.elapsed() });
      return response;
    } finally {
      load.outstanding--;
    }
  }

  /** A node that refuses or drops reads does so quickly, which must not make it look fast. */
  penalize(nodeId: string): void {
    const responseMillis = FAILURE_MILLIS + 2 * EQUAL_FACTOR * this.#latestResponseMillis;
    Object.assign(this.#load(nodeId), { responseMillis, measuredAt: this.clock.elapsed() });
  }

  forget(isGone: (nodeId: string) => boolean): void {
    for (const nodeId of this.#loads.keys()) if (isGone(nodeId)) this.#loads.delete(nodeId);
  }

  /** The `adaptive_selection` of a node's statistics. */
  report(): JsonObject {
    const measured = [...this.#loads].filter(([, load]) => isMeasured(load));
    const ranks = this.#expectedMillis(measured.map(([, load]) => load));
    return Object.fromEntries(
      measured.map(([nodeId, load], i) => [
        nodeId,
        {
          outgoing_searches: load.outstanding,
          avg_service_time_ns: Math.round(load.serviceMillis * 1e6),
          avg_response_time_ns: Math.round(load.responseMillis * 1e6),
          rank: ranks[i].toFixed(1),
        },
      ]),
    );
  }

  /** A new read takes as long as recent ones did, and also waits for those that are outstanding. */
  #expectedMillis(loads: readonly NodeLoad[]): number[] {
    const best =
      loads
        .filter(isMeasured)
        .sort((a, b) => a.responseMillis - b.responseMillis)
        .at(0) ?? UNMEASURED;
    return loads.map((load) => {
      const { responseMillis, serviceMillis } = blend(load, best, this.#freshness(load));
      return responseMillis + load.outstanding * Math.max(serviceMillis, MIN_SERVICE_MILLIS);
    });
  }

  #freshness({ measuredAt }: NodeLoad): number {
    return 2 ** ((measuredAt - this.clock.elapsed()) / HALF_LIFE_MILLIS);
  }

  #load(nodeId: string): NodeLoad {
    let load = this.#loads.get(nodeId);
    if (!load) this.#loads.set(nodeId, (load = { ...UNMEASURED, measuredAt: -Infinity, outstanding: 0, lastTurn: 0 }));
    return load;
  }
}

function isMeasured({ measuredAt }: NodeLoad): boolean {
  return measuredAt > -Infinity;
}

function blend(a: Timing, b: Timing, shareOfA: number): Timing {
  return {
    responseMillis: shareOfA * a.responseMillis + (1 - shareOfA) * b.responseMillis,
    serviceMillis: shareOfA * a.serviceMillis + (1 - shareOfA) * b.serviceMillis,
  };
}
