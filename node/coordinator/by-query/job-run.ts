import { setMaxListeners } from "node:events";
import { stringifyJson, type JsonObject } from "../../base/json.js";
import type { TaskDefinition } from "../../base/task-registry.js";
import { broadcast } from "../admin/broadcast.js";
import { refreshCopies } from "../admin/shard-jobs.js";
import { unrestricted } from "../caller.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "../search/for-each-limited.js";
import type { Job } from "./job.js";
import { Pace } from "./pace.js";
import { SliceLoop } from "./slice-loop.js";
import { renderTallies, Tally } from "./tally.js";

export interface JobResult {
  readonly status: number;
  readonly json: JsonObject;
}

const ACTIONS = { reindex: "reindex", update: "update/byquery", delete: "delete/byquery" };
/** Each holds a page in memory, and a scroll on every shard. */
const SLICES_AT_ONCE = 8;
const MAX_DESCRIBED_CHARS = 4096;
const [REQUEST_TIMEOUT, SERVER_ERROR] = [408, 500];

function describe({ treatment, selection, remote, search }: Job): string {
  const indices = `[${selection.indices?.join(", ") ?? ""}]`;
  const { script } = treatment;
  const edit = script ? ` updated with Script{lang='${script.lang}', idOrCode='${script.id ?? script.source}'}` : "";
  if (treatment.kind !== "reindex") return `${treatment.kind}-by-query ${indices}${edit}`;
  const origin = remote ? `[host=${remote.url} query=${stringifyJson(search.query ?? { match_all: {} })}]` : "";
  return `reindex from ${origin}${indices}${edit} to [${treatment.destination.index}]`;
}

/** One job as a task. If it has several slices, each is a task of its own below it. */
export class JobRun {
  readonly definition: TaskDefinition;
  readonly #pace: Pace;
  readonly #slices: readonly { readonly tally: Tally; readonly abort: AbortController }[];

  constructor(
    private readonly node: NodeServices,
    private readonly job: Job,
    sliceCount: number,
    opaqueId: string | undefined,
  ) {
    this.#pace = new Pace(node.clock, job.requestsPerSecond);
    this.#slices = Array.from({ length: sliceCount }, () => ({ tally: new Tally(), abort: new AbortController() }));
    this.definition = {
      action: `indices:data/write/${ACTIONS[job.treatment.kind]}`,
      describe: () => describe(job).slice(0, MAX_DESCRIBED_CHARS),
      status: () => this.#status(),
      opaqueId,
      cancel: (reason) => this.#slices.forEach((_, slice) => this.#cancel(slice, reason)),
      rethrottle: (rate) => this.#pace.rethrottle(rate),
    };
  }

  async run(taskId: string): Promise<JobResult> {
    const { node, job } = this;
    const startedAt = node.clock.elapsed();
    const held = node.memory.reserve("request_bodies", 2 * stringifyJson(job.search).length, "by-query");
    try {
      if (this.#slices.length === 1) await this.#loop(0, job, taskId);
      else await forEachLimited(this.#slices, SLICES_AT_ONCE, (_, slice) => this.#runSlice(slice, taskId));
    } finally {
      held.release();
      if (job.write.refresh !== "false") await this.#refresh();
    }
    return this.#result(Math.round(node.clock.elapsed() - startedAt));
  }

  #runSlice(slice: number, parentId: string): Promise<void> {
    const { search, maxDocs } = this.job;
    const max = this.#slices.length;
    const share = Math.floor(maxDocs / max) + Number(slice < maxDocs % max);
    const job = { ...this.job, search: { ...search, slice: { id: slice, max } }, maxDocs: share };
    const definition = {
      ...this.definition,
      parentId,
      status: (): JsonObject => this.#sliceStatus(slice),
      cancel: (reason: string): void => this.#cancel(slice, reason),
      rethrottle: undefined,
    };
    return this.node.tasks.run(definition, (id) => this.#loop(slice, job, id));
  }

  async #loop(slice: number, job: Job, id: string): Promise<void> {
    const { tally, abort } = this.#slices[slice];
    // Each shard request in flight listens.
    setMaxListeners(0, abort.signal);
    const task = { id, signal: abort.signal, opaqueId: this.definition.opaqueId };
    try {
      await new SliceLoop(this.node, job, this.#pace, tally, task).run();
    } catch (error) {
      this.definition.cancel!("another slice has failed");
      throw error;
    }
  }

  #cancel(slice: number, reason: string): void {
    const { tally, abort } = this.#slices[slice];
    tally.cancellation ??= reason;
    abort.abort();
  }

  /** Whoever may write to an index may have the write refresh it. */
  async #refresh(): Promise<void> {
    const node = unrestricted(this.node);
    const names = new Set(this.#slices.flatMap(({ tally }) => [...tally.writtenIndices]));
    const indices = [...names].flatMap((name) => node.cluster.state.indices.get(name) ?? []);
    await broadcast(node, indices, refreshCopies, {}, { recovering: true });
  }

  #sliceStatus(slice: number): JsonObject {
    const status = renderTallies([this.#slices[slice].tally], this.#pace.perSlice, this.node.clock.elapsed());
    return { slice_id: slice, ...status };
  }

  #status(): JsonObject {
    const tallies = this.#slices.map(({ tally }) => tally);
    return {
      ...renderTallies(tallies, this.#pace.requestsPerSecond, this.node.clock.elapsed()),
      slices: tallies.length > 1 ? tallies.map((_, slice) => this.#sliceStatus(slice)) : undefined,
    };
  }

  #result(took: number): JobResult {
    const { kind } = this.job.treatment;
    const failures = this.#slices.flatMap(({ tally }) => tally.failures);
    const timedOut = this.#slices.some(({ tally }) => tally.timedOut);
    const status = failures.reduce(
      (worst, failure) => Math.max(worst, typeof failure.status === "number" ? failure.status : SERVER_ERROR),
      timedOut ? REQUEST_TIMEOUT : 200,
    );
    const impossible = {
      ...(kind !== "reindex" && { created: undefined }),
      ...(kind === "delete" && { updated: undefined }),
    };
    return { status, json: { took, timed_out: timedOut, ...this.#status(), ...impossible, failures } };
  }
}
