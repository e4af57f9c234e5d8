/** What the threads of a node were seen to be doing. */
import { defineAction } from "../../base/action.js";

export interface Place {
  readonly name: string;
  /** Empty for what is not JavaScript or wasm. */
  readonly file: string;
  readonly line: number;
}

/** A function, as reached by one chain of callers. */
export interface SampledCall extends Place {
  /** Its caller's place in the list, which is before its own; -1 at the bottom of a stack. */
  readonly parent: number;
  /** The samples that found the thread in this function itself. */
  readonly ownSamples: number;
}

export interface ThreadSamples {
  /** `main`, or a worker's kind and number. */
  readonly name: string;
  /** How long it was sampled. Nothing if it did not answer. */
  readonly millis: number | undefined;
  readonly idleSamples: number;
  readonly calls: readonly SampledCall[];
}

/** Samples every thread for that many milliseconds. A node takes one such request at a time. */
export const sampleThreads = defineAction<number, ThreadSamples[]>("monitor/sample-threads");

export function busySamples({ calls }: ThreadSamples): number {
  return calls.reduce((sum, { ownSamples }) => sum + ownSamples, 0);
}

/** The time that each of the thread's samples stands for. */
export function millisPerSample(thread: ThreadSamples): number {
  return (thread.millis ?? 0) / Math.max(1, busySamples(thread) + thread.idleSamples);
}

export function describeCall({ name, file, line }: Place): string {
  return file === "" ? name : `${name} (${file}:${line})`;
}
