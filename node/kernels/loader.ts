import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { callbacks } from "./callbacks.js";
import { allocate, memory, release } from "./heap.js";

const compiled = new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve("#kernels.wasm")));

/** The exports of `assembly/index.ts`, bound to this thread's heap. Each file beside this one types a family of them. */
export const kernelExports: unknown = new WebAssembly.Instance(compiled, {
  env: { memory },
  // A u32 arrives signed.
  heap: { allocate: (size: number) => allocate(size >>> 0), release },
  callbacks,
}).exports;
