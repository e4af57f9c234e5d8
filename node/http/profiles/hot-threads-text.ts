import {
  busySamples,
  describeCall,
  millisPerSample,
  type SampledCall,
  type ThreadSamples,
} from "../../coordinator/admin/thread-samples.js";

export interface HotThreadsOptions {
  readonly threads: number;
  /** The most stacks to show of a thread. */
  readonly stacks: number;
  readonly ignoresIdle: boolean;
}

const MAX_FRAMES = 30;

function stackLines(calls: readonly SampledCall[], top: SampledCall): string[] {
  const lines = [];
  for (let call: SampledCall | undefined = top; call && lines.length < MAX_FRAMES; call = calls[call.parent]) {
    lines.push(`       ${describeCall(call)}`);
  }
  return lines;
}

function busyShare(thread: ThreadSamples): number {
  const busy = busySamples(thread);
  return busy / Math.max(1, busy + thread.idleSamples);
}

function describeThread(thread: ThreadSamples, stacks: number): string[] {
  const { name, millis, calls, idleSamples } = thread;
  if (millis === undefined) return [`   thread '${name}' did not answer; it may be inside a system call`, ""];
  const busy = busySamples(thread);
  const time = `${(busy * millisPerSample(thread)).toFixed(1)}ms out of ${millis.toFixed(0)}ms`;
  const hottest = calls.filter(({ ownSamples }) => ownSamples > 0).sort((a, b) => b.ownSamples - a.ownSamples);
  return [
    `   ${(100 * busyShare(thread)).toFixed(1)}% (${time}) busy in thread '${name}'`,
    ...hottest.slice(0, stacks).flatMap((call) => {
      const stack = stackLines(calls, call);
      return [
        `     ${call.ownSamples}/${busy + idleSamples} snapshots sharing following ${stack.length} elements`,
        ...stack,
      ];
    }),
    "",
  ];
}

/** The busiest threads with their commonest stacks, after any that did not answer. */
export function hotThreadsLines(all: readonly ThreadSamples[], options: HotThreadsOptions): string[] {
  const busiest = all
    .filter((thread) => thread.millis !== undefined && (!options.ignoresIdle || busySamples(thread) > 0))
    .sort((a, b) => busyShare(b) - busyShare(a))
    .slice(0, options.threads);
  const silent = all.filter(({ millis }) => millis === undefined);
  return [...silent, ...busiest].flatMap((thread) => describeThread(thread, options.stacks));
}
