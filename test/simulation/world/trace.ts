import type { Scheduler } from "./scheduler.js";

/** What happened, as a hash that tells two runs apart, as counts, and on replay as text. */
export class Trace {
  hash = 0x811c9dc5;
  /** How often the run met each situation of note. */
  readonly reached = new Map<string, number>();

  /** `print` gets faults, states, writes and logs; with `showsMessages`, every message too. */
  constructor(
    private readonly scheduler: Scheduler,
    private readonly print?: (line: string) => void,
    private readonly showsMessages = false,
  ) {}

  /** `details` is called only for printing. */
  note(who: string, what: string, details?: () => string): void {
    this.#mix(who, what);
    this.#show(who, what, details);
  }

  message(who: string, what: string, details?: () => string): void {
    this.#mix(who, what);
    if (this.showsMessages) this.#show(who, what, details);
  }

  reach(situation: string): void {
    this.reached.set(situation, (this.reached.get(situation) ?? 0) + 1);
  }

  #mix(who: string, what: string): void {
    let hash = Math.imul(this.hash ^ (this.scheduler.time * 1000), 0x01000193);
    for (let i = 0; i < who.length; i++) hash = Math.imul(hash ^ who.charCodeAt(i), 0x01000193);
    for (let i = 0; i < what.length; i++) hash = Math.imul(hash ^ what.charCodeAt(i), 0x01000193);
    this.hash = hash >>> 0;
  }

  #show(who: string, what: string, details?: () => string): void {
    this.print?.(
      `${this.scheduler.time.toFixed(2).padStart(10)} ${who.padEnd(9)} ${what} ${details?.() ?? ""}`.trimEnd(),
    );
  }
}

const MAX_SHOWN_CHARS = 400;

/** Any value on one line. */
export function brief(value: unknown): string {
  const text = JSON.stringify(value, (key, item: unknown) => {
    if (key === "stack") return undefined;
    if (item instanceof Error) return item.message;
    if (item instanceof Map || item instanceof Set) return [...item];
    if (ArrayBuffer.isView(item)) return `<${item.byteLength} bytes>`;
    return typeof item === "bigint" ? String(item) : item;
  });
  return text?.slice(0, MAX_SHOWN_CHARS) ?? "";
}
