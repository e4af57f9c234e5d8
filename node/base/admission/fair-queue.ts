import { KIB } from "../units.js";

export interface Queued {
  /** Items of one flow keep their order. */
  readonly flow: string;
  readonly bytes: number;
}

interface Flow<Item> {
  readonly items: Set<Item>;
  bytes: number;
  credit: number;
}

const QUANTUM_BYTES = 256 * KIB;

/** Deficit round robin: each flow that has items waiting gets an equal part of the bytes that are taken. */
export class FairQueue<Item extends Queued> {
  bytes = 0;
  /** The first is the one whose turn it is. */
  readonly #flows = new Map<string, Flow<Item>>();

  get isEmpty(): boolean {
    return this.#flows.size === 0;
  }

  add(item: Item): void {
    let flow = this.#flows.get(item.flow);
    if (!flow) this.#flows.set(item.flow, (flow = { items: new Set(), bytes: 0, credit: QUANTUM_BYTES }));
    flow.items.add(item);
    flow.bytes += item.bytes;
    this.bytes += item.bytes;
  }

  /** The item whose turn it is. It stays so until it is taken or removed. */
  peek(): Item | undefined {
    for (const [key, flow] of this.#flows) {
      const [item] = flow.items;
      if (item.bytes <= flow.credit) return item;
      flow.credit += QUANTUM_BYTES;
      this.#flows.delete(key);
      this.#flows.set(key, flow);
    }
    return undefined;
  }

  take(item: Item): void {
    this.#flows.get(item.flow)!.credit -= item.bytes;
    this.remove(item);
  }

  remove(item: Item): void {
    const flow = this.#flows.get(item.flow);
    if (!flow?.items.delete(item)) return;
    flow.bytes -= item.bytes;
    this.bytes -= item.bytes;
    if (flow.items.size === 0) this.#flows.delete(item.flow);
  }

  /** At most how many of the waiting bytes would be taken before this item. */
  bytesAhead({ flow, bytes }: Queued): number {
    const own = this.#flows.get(flow)?.bytes ?? 0;
    const otherFlows = this.#flows.size - (own > 0 ? 1 : 0);
    return Math.min(this.bytes, own + otherFlows * (own + bytes));
  }
}
