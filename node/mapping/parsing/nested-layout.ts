import type { ObjectNode } from "../mapping-tree.js";
import type { ParsedDocument } from "../parsed-document.js";

/** The root or one nested document. */
interface Level {
  readonly object: ObjectNode | undefined;
  readonly parent: Level | undefined;
  /** The stretches of the tape that are its own, or that it includes from nested documents. */
  readonly runs: Set<readonly [start: number, end: number]>;
}

/**
 * A source interleaves the values of a parent with its nested documents, and `copy_to` sends values further out. This
 * notes whose each entry is as the tape grows, and then sorts the tape once: each document whole, children first.
 */
export class NestedLayout {
  readonly #root: Level = { object: undefined, parent: undefined, runs: new Set() };
  readonly #closed: Level[] = [];
  /** The innermost document that is open, and the one that new entries belong to. They differ during a copy. */
  #innermost = this.#root;
  #owner = this.#root;
  #runStart = 0;
  /** The nested documents that have been opened. */
  count = 0;

  constructor(readonly tape: ParsedDocument) {}

  open(object: ObjectNode): void {
    this.count++;
    this.#innermost = { object, parent: this.#innermost, runs: new Set() };
    this.resume();
  }

  close(): void {
    const level = this.#innermost;
    this.#innermost = level.parent ?? this.#root;
    this.resume();
    this.#closed.push(level);
    for (const run of level.runs) {
      if (level.object?.includeInParent) this.#innermost.runs.add(run);
      if (level.object?.includeInRoot) this.#root.runs.add(run);
    }
  }

  /** Until `resume`, entries belong to the open document of an enclosing `object`, or to the root. */
  divertTo(object: ObjectNode | undefined): void {
    let level = this.#innermost;
    while (level.object !== object && level.parent) level = level.parent;
    this.#switchTo(level);
  }

  resume(): void {
    this.#switchTo(this.#innermost);
  }

  finish(): void {
    this.resume();
    const { tape } = this;
    const { length } = tape;
    const fields = tape.fields.slice(0, length);
    const [kinds, starts, ends, numbers] = [tape.kinds, tape.starts, tape.ends, tape.numbers].map((column) =>
      column.slice(0, length),
    );
    tape.length = 0;
    for (const { object, runs } of [...this.#closed, this.#root]) {
      for (const [start, end] of runs) {
        for (let i = start; i < end; i++) tape.push(kinds[i], fields[i], starts[i], ends[i], numbers[i]);
      }
      if (object) tape.endNested(object.path);
    }
  }

  #switchTo(level: Level): void {
    if (this.tape.length > this.#runStart) this.#owner.runs.add([this.#runStart, this.tape.length]);
    this.#runStart = this.tape.length;
    this.#owner = level;
  }
}
