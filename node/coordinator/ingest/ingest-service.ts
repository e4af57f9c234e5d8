import type { Channel } from "../../base/channel.js";
import type { JsonObject } from "../../base/json.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { storedPipelines } from "../../cluster/pipelines.js";
import { storedScripts } from "../../cluster/stored-scripts.js";
import { addTally, newPipelineTally, newTally, type PipelineTally, type Tally } from "../../ingest/stats.js";
import type { SearchRunner } from "../../shards/search/search-runner.js";
import type { Definitions, IngestResult, TaskHead } from "./ingest-tasks.js";

const tallyJson = ({ count, millis, failed }: Tally): JsonObject => ({
  count,
  time_in_millis: Math.round(millis),
  failed,
});

/** The main thread's side of pipelines: it keeps the workers' definitions current, and adds up what they have done. */
export class IngestService {
  readonly #sent = new WeakMap<Channel, Definitions>();
  readonly #total = newTally();
  /** A pipeline that is changed starts again from zero. */
  readonly #tallies = new Map<string, { readonly source: string; readonly tally: PipelineTally }>();
  /** The pipelines that each running task starts its documents with. */
  readonly #running = new Set<{ readonly ids: readonly (string | undefined)[] }>();

  constructor(
    private readonly cluster: ClusterView,
    private readonly searches: SearchRunner,
  ) {}

  /** `task` may be called twice. */
  run<Result>(task: (worker: Channel, head: TaskHead) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.searches.run({ signal }, (worker, flag) => {
      const current = { pipelines: storedPipelines(this.cluster.state), scripts: storedScripts(this.cluster.state) };
      const sent = this.#sent.get(worker);
      const isCurrent = sent?.pipelines === current.pipelines && sent.scripts === current.scripts;
      this.#sent.set(worker, current);
      return task(worker, { flag, definitions: isCurrent ? undefined : current });
    });
  }

  /** Counts as `current` while it lasts. A task has one document at a time in its pipelines. */
  async during<Result>(ids: readonly (string | undefined)[], task: Promise<Result>): Promise<Result> {
    const entry = { ids };
    this.#running.add(entry);
    try {
      return await task;
    } finally {
      this.#running.delete(entry);
    }
  }

  record({ total, tallies }: IngestResult): void {
    addTally(this.#total, total);
    for (const [id, added] of tallies) {
      const tally = this.#tallyOf(id);
      if (tally?.steps.length !== added.steps.length) continue;
      addTally(tally, added);
      added.steps.forEach((step, i) => addTally(tally.steps[i], step));
    }
    const stored = storedPipelines(this.cluster.state);
    if (this.#tallies.size > stored.size)
      for (const id of this.#tallies.keys()) if (!stored.has(id)) this.#tallies.delete(id);
  }

  stats(): JsonObject {
    const running = [...this.#running];
    const pipelines = [...storedPipelines(this.cluster.state)].map(([id, { steps }]) => {
      const tally = this.#tallyOf(id)!;
      const processors = steps.map(({ name, type }, i) => ({ [name]: { type, stats: tallyJson(tally.steps[i]) } }));
      const current = running.filter(({ ids }) => ids.includes(id)).length;
      return [id, { ...tallyJson(tally), current, processors }] as const;
    });
    return { total: { ...tallyJson(this.#total), current: running.length }, pipelines: Object.fromEntries(pipelines) };
  }

  #tallyOf(id: string): PipelineTally | undefined {
    const stored = storedPipelines(this.cluster.state).get(id);
    if (stored && this.#tallies.get(id)?.source !== stored.source) {
      this.#tallies.set(id, { source: stored.source, tally: newPipelineTally(stored.steps.length) });
    }
    return stored && this.#tallies.get(id)?.tally;
  }
}
