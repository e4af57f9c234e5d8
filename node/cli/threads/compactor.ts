import { getHeapSpaceStatistics } from "node:v8";
import { sumBy } from "../../base/sum.js";
import { MIB } from "../../base/units.js";

/** Only a thread with many shards has an old generation this large. */
const LARGE_BYTES = 40 * MIB;
const NOTABLE_BYTES = 16 * MIB;
const NOTABLE_DEATHS = 200;

function oldGenerationBytes(): number {
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith("new_"));
  return sumBy(spaces, ({ space_size }) => space_size);
}

/** An ordinary collection leaves a large heap's pages half empty, and keeps them. This one gives them back. */
export class Compactor {
  #compactedBytes = 0;
  #deaths = 0;

  /** For long-lived things that have been let go, which shows in no size. */
  noteDeaths(count: number): void {
    this.#deaths += count;
  }

  /** It stops the thread for some hundred milliseconds, so it is for one that has nothing to do. */
  compactIfWorthIt(): void {
    const bytes = oldGenerationBytes();
    if (bytes < LARGE_BYTES || (bytes - this.#compactedBytes < NOTABLE_BYTES && this.#deaths < NOTABLE_DEATHS)) return;
    this.#compactedBytes = Infinity;
    this.#deaths = 0;
    // Where there is no inspector, the heap stays as it is.
    compact().then(
      () => (this.#compactedBytes = oldGenerationBytes()),
      () => undefined,
    );
  }
}

/** Node.js has no other way to ask V8 for this. The session opens no port. */
async function compact(): Promise<void> {
  const { Session } = await import("node:inspector/promises");
  const session = new Session();
  session.connect();
  try {
    await session.post("HeapProfiler.collectGarbage");
  } finally {
    session.disconnect();
  }
}
