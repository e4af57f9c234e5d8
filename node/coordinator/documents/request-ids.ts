import type { Clock } from "../../base/clock.js";
import type { RequestId } from "../../engine/operation.js";
import type { NodeServices } from "../node-services.js";

/** Numbers one node's batches, and knows which of them it may still send again. */
class RequestIds {
  /** By shard, in rising order. */
  readonly #unsettled = new Map<string, Set<number>>();
  #lastNumber = 0;

  constructor(
    private readonly session: string,
    private readonly clock: Clock,
  ) {}

  /** The id is good until `attempts` has settled. */
  async during<Result>(shard: string, attempts: (id: RequestId) => Promise<Result>): Promise<Result> {
    const number = (this.#lastNumber = Math.max(this.#lastNumber + 1, Math.floor(this.clock.now() * 1000)));
    const unsettled = this.#unsettled.get(shard) ?? new Set();
    this.#unsettled.set(shard, unsettled.add(number));
    const [settledBelow] = unsettled;
    try {
      return await attempts({ session: this.session, number, settledBelow });
    } finally {
      unsettled.delete(number);
      if (unsettled.size === 0) this.#unsettled.delete(shard);
    }
  }
}

const byNode = new WeakMap<NodeServices["transport"], RequestIds>();

export function requestIdsOf({ transport, clock, newId }: NodeServices): RequestIds {
  let ids = byNode.get(transport);
  if (!ids) byNode.set(transport, (ids = new RequestIds(newId(), clock)));
  return ids;
}
