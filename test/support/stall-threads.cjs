// Preloaded into a node with --require, so that a test can make one of its threads misbehave. The test writes a file
// named `KIND.FAULT` into STALL_DIRECTORY, and the fault lasts until it removes the file. The file `no-ffi` keeps
// every thread from loading the C library.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const nap = new Int32Array(new SharedArrayBuffer(4));
const kind = () => (isMainThread ? "main" : /(\w+)-worker/.exec(process.argv[1])?.[1]);
const has = (fault) => existsSync(join(process.env.STALL_DIRECTORY, `${kind()}.${fault}`));

function collectForAWhile() {
  require("node:v8").setFlagsFromString("--expose-gc");
  const collect = require("node:vm").runInNewContext("gc");
  for (const until = performance.now() + 200; performance.now() < until;) collect();
}

const { dlopen } = process;
process.dlopen = (module, path, ...rest) => {
  if (path.includes("ffi-rs") && existsSync(join(process.env.STALL_DIRECTORY, "no-ffi"))) throw new Error("planted");
  return dlopen(module, path, ...rest);
};

setInterval(() => {
  while (has("hang")) Atomics.wait(nap, 0, 0, 20);
  if (has("thrash")) collectForAWhile();
  if (has("die")) throw new Error("a planted fault");
}, 20).unref();
