import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

type Collect = (options?: { type: "minor" }) => void;

let collect: Collect | undefined;

function collector(): Collect {
  if (collect) return collect;
  setFlagsFromString("--expose-gc");
  return (collect = runInNewContext("gc") as Collect);
}

/** A full collection of this thread's heap, now. V8 would put it off until well past the node's memory limit. */
export function collectGarbage(): void {
  collector()();
}

/** Collects only what has died young, which takes about a millisecond. */
export function collectYoungGarbage(): void {
  collector()({ type: "minor" });
}
