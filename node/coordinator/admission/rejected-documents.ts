export interface RejectedCount {
  readonly index: string;
  /** The error's type. */
  readonly reason: string;
  count: number;
}

/** Clients choose the names of indices. */
const MAX_ENTRIES = 500;
const MAX_NAME_LENGTH = 255;
/** No index can have this name. */
export const OTHER_INDICES = "_other";

/** The documents that this node has answered with an error. Several shippers drop them without a word. */
export class RejectedDocuments {
  readonly #counts = new Map<string, RejectedCount>();

  add(index: string, reason: string, count = 1): void {
    const entry = this.#counts.get(`${reason}/${index}`);
    if (entry) return void (entry.count += count);
    const hasRoom = this.#counts.size < MAX_ENTRIES && index.length <= MAX_NAME_LENGTH;
    if (hasRoom || index === OTHER_INDICES) this.#counts.set(`${reason}/${index}`, { index, reason, count });
    else this.add(OTHER_INDICES, reason, count);
  }

  entries(): readonly Readonly<RejectedCount>[] {
    return [...this.#counts.values()];
  }
}
