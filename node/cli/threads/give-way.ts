import { createRequire } from "node:module";
import type * as Wasi from "node:wasi";

let schedYield: (() => void) | undefined;

/** WASI is the one place where Node.js offers `sched_yield`. This instance is given no file, argument or variable. */
function load(): () => void {
  // Loading it prints that it is experimental, which is no news to a node's user.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => undefined;
  try {
    const { WASI } = createRequire(import.meta.url)("node:wasi") as typeof Wasi;
    const wasi = new WASI({ version: "preview1" });
    wasi.initialize({ exports: { memory: new WebAssembly.Memory({ initial: 1, maximum: 1 }) } });
    return wasi.wasiImport.sched_yield as () => void;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Lets any thread that is ready on this core run first. */
export function giveWay(): void {
  (schedYield ??= load())();
}
