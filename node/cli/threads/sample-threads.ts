/** V8's sampling profiler on every thread, through a session inside the process: no port is opened. */
import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { SampledCall, ThreadSamples } from "../../coordinator/admin/thread-samples.js";
import { inspectWorkers, type InspectedThread } from "./worker-inspector.js";

/** A longer profile samples less often, so that its size has a bound. */
const MAX_SAMPLES_PER_THREAD = 5000;
const LEAST_INTERVAL_MICROS = 1000;
/** A thread cannot be interrupted inside a system call. */
const PATIENCE_MILLIS = 5000;
const OWN_DIRECTORY = new URL(".", import.meta.url).href;

function summarize(name: string, { nodes, samples = [], startTime, endTime }: Profiler.Profile): ThreadSamples {
  const counts = new Map<number, number>();
  for (const id of samples) counts.set(id, (counts.get(id) ?? 0) + 1);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const calls: SampledCall[] = [];
  const visit = (id: number, parent: number): void => {
    const { callFrame, children = [] } = byId.get(id)!;
    const { functionName, url, lineNumber } = callFrame;
    const ownSamples = counts.get(id) ?? 0;
    // The main thread's work of starting the other profilers would otherwise head every idle node's list.
    if (functionName === "(idle)" || url === "node:inspector") return;
    const file = url.startsWith(OWN_DIRECTORY) ? url.slice(OWN_DIRECTORY.length) : url;
    const place =
      calls.push({ parent, name: functionName || "(anonymous)", file, line: lineNumber + 1, ownSamples }) - 1;
    for (const child of children) visit(child, place);
  };
  for (const id of nodes[0].children ?? []) visit(id, -1);
  const idleSamples = calls.reduce((left, { ownSamples }) => left - ownSamples, samples.length);
  return { name, millis: (endTime - startTime) / 1000, idleSamples, calls };
}

async function sample(thread: InspectedThread, millis: number, signal: AbortSignal): Promise<ThreadSamples> {
  const interval = Math.max(LEAST_INTERVAL_MICROS, Math.ceil((1000 * millis) / MAX_SAMPLES_PER_THREAD));
  await thread.post("Profiler.enable");
  await thread.post("Profiler.setSamplingInterval", { interval });
  await thread.post("Profiler.start");
  await sleep(millis, undefined, { signal });
  const stopped = (await thread.post("Profiler.stop")) as Profiler.StopReturnType | undefined;
  return stopped ? summarize(thread.name, stopped.profile) : silent(thread);
}

function silent({ name }: InspectedThread): ThreadSamples {
  return { name, millis: undefined, idleSamples: 0, calls: [] };
}

export async function sampleAllThreads(millis: number, cancelled: AbortSignal | undefined): Promise<ThreadSamples[]> {
  const ended = new AbortController();
  // Each timer has a signal of its own, as Node warns of many listeners on one.
  const signal = (): AbortSignal => AbortSignal.any(cancelled ? [cancelled, ended.signal] : [ended.signal]);
  const session = new Session();
  session.connect();
  try {
    const main: InspectedThread = { name: "main", post: (method, params) => session.post(method, params) };
    const threads = [main, ...(await inspectWorkers(session))];
    return await Promise.all(
      threads.map((thread) =>
        Promise.race([
          sample(thread, millis, signal()),
          sleep(millis + PATIENCE_MILLIS, silent(thread), { signal: signal() }),
        ]),
      ),
    );
  } finally {
    ended.abort();
    // This stops any profiler that is still running.
    session.disconnect();
  }
}
