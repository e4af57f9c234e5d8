/**
 * The few calls that give memory back to Linux, for which Node.js has no API. Elsewhere they do nothing, and the
 * process keeps the most that it has needed. For workers only: loading the binding on the main thread would wait for
 * a report from every worker.
 */
import { createRequire } from "node:module";
import type * as Ffi from "ffi-rs";
import { MIB } from "../../base/units.js";

type Binding = Pick<typeof Ffi, "open" | "load" | "DataType">;

const MADV_DONTNEED = 4;
const [M_TRIM_THRESHOLD, M_MMAP_THRESHOLD] = [-1, -3];
const [LOCK, TRIMMED_AT, CELLS] = [0, 1, 2];
const TICK_MILLIS = 100;

export class CLibrary {
  readonly #cells: Int32Array;
  #binding: Binding | null | undefined;

  /** `onMissing` hears, once, why Linux's library could not be reached. */
  constructor(
    shared: SharedArrayBuffer,
    private readonly onMissing: (reason: string) => void,
  ) {
    this.#cells = new Int32Array(shared);
  }

  /** What the threads of one process share. */
  static createShared(): SharedArrayBuffer {
    return new SharedArrayBuffer(CELLS * Int32Array.BYTES_PER_ELEMENT);
  }

  /** Frees the pages of `bytes`, which starts and ends on their edges. They read as zeros afterwards. */
  discard(bytes: Uint8Array): void {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#using((ffi) => {
      const { U8Array, U64, I32 } = ffi.DataType;
      call(ffi, "madvise", [U8Array, U64, I32], [buffer, bytes.length, MADV_DONTNEED]);
    });
  }

  /** Frees the pages that malloc holds empty, unless some thread has done so within `millis`. */
  trimMalloc(millis: number): void {
    const now = Math.floor((process.uptime() * 1000) / TICK_MILLIS);
    if ((now - Atomics.load(this.#cells, TRIMMED_AT)) * TICK_MILLIS < millis) return;
    Atomics.store(this.#cells, TRIMMED_AT, now);
    this.#using((ffi) => callGlibc(ffi, "malloc_trim", [ffi.DataType.U64], [0]));
  }

  exit(code: number): void {
    this.#using((ffi) => call(ffi, "_exit", [ffi.DataType.I32], [code]));
  }

  /** The binding keeps its table of symbols in one place for all threads, with no lock of its own. */
  #using(job: (ffi: Binding) => void): void {
    if (this.#binding === null || process.platform !== "linux") return;
    while (Atomics.compareExchange(this.#cells, LOCK, 0, 1) !== 0) Atomics.wait(this.#cells, LOCK, 1);
    try {
      this.#binding ??= this.#load();
      if (this.#binding) job(this.#binding);
    } finally {
      Atomics.store(this.#cells, LOCK, 0);
      Atomics.notify(this.#cells, LOCK, 1);
    }
  }

  #load(): Binding | null {
    try {
      const require = createRequire(import.meta.url);
      const ffi = require("ffi-rs") as Binding;
      // Node.js unloads an addon when its last worker ends, before that thread has run the addon's destructors.
      ffi.open({ library: "itself", path: Object.keys(require.cache).find((path) => /ffi-rs\..+\.node$/.test(path))! });
      ffi.open({ library: "libc", path: "" });
      // Left alone, these rise until each thread's arena keeps up to 64 MiB at its top, where no trimming reaches.
      const { I32 } = ffi.DataType;
      callGlibc(ffi, "mallopt", [I32, I32], [M_MMAP_THRESHOLD, 4 * MIB]);
      callGlibc(ffi, "mallopt", [I32, I32], [M_TRIM_THRESHOLD, 4 * MIB]);
      return ffi;
    } catch (error) {
      this.onMissing((error as Error).message);
      return null;
    }
  }
}

function call(ffi: Binding, funcName: string, paramsType: Ffi.DataType[], paramsValue: unknown[]): void {
  ffi.load({ library: "libc", funcName, retType: ffi.DataType.I32, paramsType, paramsValue });
}

function callGlibc(...parts: Parameters<typeof call>): void {
  try {
    call(...parts);
  } catch {
    // musl has no such function, and gives memory back by itself.
  }
}
