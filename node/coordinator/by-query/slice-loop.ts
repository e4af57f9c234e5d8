import { TrawlError } from "../../base/errors.js";
import { stringifyKeepingReals, type JsonObject } from "../../base/json.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { composeIndex, templateLayers, winningTemplate } from "../../cluster/metadata/compose-index.js";
import { isTimeSeries } from "../../mapping/time-series.js";
import { BULK_ITEM_BYTES, type Share } from "../admission/admission.js";
import { withCurrentPrivileges } from "../caller.js";
import { runBulk } from "../documents/bulk.js";
import { findWriteTarget } from "../documents/write-target.js";
import type { NodeServices } from "../node-services.js";
import type { ParentTask } from "../search/shard-group.js";
import { planBatchTask, summarizeBulkTask, type Batch, type BulkSummary } from "./batch-tasks.js";
import type { Job, Scroll, Treatment } from "./job.js";
import { LocalScroll } from "./local-scroll.js";
import type { Pace } from "./pace.js";
import { RemoteScroll } from "./remote-scroll.js";
import type { Tally } from "./tally.js";

const CONFLICT = 409;
const TOO_MANY_REQUESTS = 429;
/** About five minutes in all. */
const MAX_RETRIES = 15;
const FIRST_RETRY_MILLIS = 100;
const MAX_RETRY_MILLIS = 45_000;

/** Every job waits at the gates as one client, so that many of them cannot crowd the others out. */
const FLOW = "by-query";

function searchBody({ search, treatment, batchSize, maxDocs, abortsOnConflict }: Job): JsonObject {
  const size = abortsOnConflict ? Math.max(1, Math.min(batchSize, maxDocs)) : batchSize;
  const isCopy = treatment.kind === "reindex";
  return {
    sort: ["_doc"],
    ...search,
    size,
    version: true,
    ...(!isCopy && { seq_no_primary_term: true }),
    ...(treatment.kind === "delete" && { _source: false }),
  };
}

function forDestination(node: NodeServices, treatment: Treatment): Treatment {
  if (treatment.kind !== "reindex") return treatment;
  const { state } = node.cluster;
  const name = resolveDateMathName(treatment.destination.index, node.clock.now());
  const template = winningTemplate(state, name)?.[1];
  const settings =
    findWriteTarget(node, name)?.index.settings ??
    (template && composeIndex(name, templateLayers(state, template)).settings);
  return { ...treatment, destination: { ...treatment.destination, makesIds: settings && isTimeSeries(settings) } };
}

/** Scrolls through one slice of a job, and writes each page as a bulk. */
export class SliceLoop {
  readonly #scroll: Scroll;
  #seen = 0;

  constructor(
    private readonly node: NodeServices,
    private readonly job: Job,
    private readonly pace: Pace,
    private readonly tally: Tally,
    private readonly task: ParentTask,
  ) {
    const body = stringifyKeepingReals(searchBody(job));
    this.#scroll = job.remote
      ? new RemoteScroll(node, job.remote, job.selection, body, task.signal)
      : new LocalScroll(node, () => this.#current(), job.selection, body, task);
  }

  async run(): Promise<void> {
    this.pace.runningSlices++;
    try {
      for (let more = true; more && this.#mayGoOn();) more = await this.#turnPage();
    } catch (error) {
      // Whatever was under way fails when the task is cancelled.
      if (!this.task.signal.aborted) throw error;
    } finally {
      this.pace.runningSlices--;
      await this.#scroll.close();
    }
  }

  #current(): NodeServices {
    return withCurrentPrivileges(this.node, "read");
  }

  #mayGoOn(): boolean {
    const { tally, job, task } = this;
    return !task.signal.aborted && !tally.timedOut && tally.failures.length === 0 && tally.written < job.maxDocs;
  }

  /** Returns whether there may be another. */
  async #turnPage(): Promise<boolean> {
    const { node, job, tally } = this;
    const keptForMillis = this.pace.millisFor(job.batchSize);
    const page = await this.#fetch(job.scrollMillis + keptForMillis);
    const startedAt = node.clock.elapsed();
    // The page, its copy on a worker, and the bulk.
    const held = node.memory.charge("request_bodies", 3 * page.length, FLOW);
    let from = 0;
    try {
      let batch: Batch;
      // Conflicts and noops do not count towards `max_docs`, so the rest of a page may be needed after all.
      do {
        batch = await this.#plan(page, from);
        if (this.#seen === 0) tally.total = Math.min(batch.total, job.maxDocs);
        tally.timedOut = batch.timedOut;
        tally.failures.push(...batch.failures);
        if (batch.taken === 0 || !this.#mayGoOn()) return false;
        from += batch.taken;
        this.#seen += batch.taken;
        await this.#write(batch);
      } while (batch.left > 0 && this.#mayGoOn());
      held.release();
      if (this.#seen < batch.total && this.#mayGoOn()) await this.#throttle(startedAt, from, keptForMillis);
      return true;
    } finally {
      held.release();
    }
  }

  /** A later page that fails is not asked for again: some of its shards may have moved on, and hits would be lost. */
  async #fetch(keepAliveMillis: number): Promise<Uint8Array> {
    const mayRepeat = this.#seen === 0;
    let wasAsked = false;
    const ask = (): Promise<Uint8Array> => {
      wasAsked = true;
      return this.#scroll.next(keepAliveMillis);
    };
    const attempt = this.job.remote ? ask : (): Promise<Uint8Array> => this.#admitted("search", 0, ask);
    return this.#despiteOverload("searchRetries", attempt, () => mayRepeat || !wasAsked);
  }

  #plan(page: Uint8Array, from: number): Promise<Batch> {
    const { node, job, task, tally } = this;
    const { remote, maxDocs } = job;
    const treatment = forDestination(this.#current(), job.treatment);
    const limit = maxDocs - tally.written;
    const request = { page, isRemote: remote !== undefined, treatment, from, limit, now: node.clock.now() };
    return this.#despiteOverload("searchRetries", () =>
      node.searches.run({ signal: task.signal }, (worker, flag) => worker.call(planBatchTask, { ...request, flag })),
    );
  }

  async #write({ body, offsets, taken }: Batch): Promise<void> {
    const { tally, job } = this;
    let items = offsets.slice(1).map((end, i) => body.subarray(offsets[i], end));
    tally.batches++;
    tally.noops += taken - items.length;
    for (let retry = 0; items.length > 0; retry++) {
      if (retry > 0) await this.#backOff("bulkRetries", retry - 1);
      const sent = items;
      const summary = await this.#despiteOverload("bulkRetries", () => this.#bulk(sent));
      for (const count of ["created", "updated", "deleted", "noops"] as const) tally[count] += summary[count];
      for (const index of summary.indices) tally.writtenIndices.add(index);
      items = [];
      for (const { item, ...failure } of summary.failures) {
        if (failure.status === CONFLICT) tally.versionConflicts++;
        // A block, as of a full disk, is a 429 too, but one that waiting does not cure.
        const mayPass = failure.status === TOO_MANY_REQUESTS && failure.cause.type !== "cluster_block_exception";
        if (mayPass && retry < MAX_RETRIES) items.push(sent[item]);
        else if (failure.status !== CONFLICT || job.abortsOnConflict) tally.failures.push(failure);
      }
    }
  }

  async #bulk(items: readonly Uint8Array[]): Promise<BulkSummary> {
    const { node, job } = this;
    const body = Buffer.concat(items);
    const modifiers = { pipeline: job.pipeline, requireAlias: job.requireAlias };
    const defaults = { index: undefined, routing: undefined, modifiers };
    const run = (): Promise<Uint8Array> => runBulk(this.#current(), body, defaults, { ...job.write, refresh: "false" });
    const bytes = body.length;
    const reply = await this.#admitted("write", bytes, () => node.coordinatingWrites.during(bytes, run), items.length);
    return node.workers.run((worker) => worker.call(summarizeBulkTask, reply));
  }

  async #admitted<Result>(share: Share, bodyBytes: number, work: () => Promise<Result>, items = 0): Promise<Result> {
    const { admission } = this.node;
    const bytes = admission.costOf(share, bodyBytes) + items * BULK_ITEM_BYTES;
    const ticket = admission.gates[share].enter({ flow: FLOW, bytes, waitingBytes: 0 });
    try {
      await ticket.turn;
      this.task.signal.throwIfAborted();
      return await work();
    } finally {
      ticket.release();
    }
  }

  async #despiteOverload<Result>(
    counter: "bulkRetries" | "searchRetries",
    attempt: () => Promise<Result>,
    mayRepeat = (): boolean => true,
  ): Promise<Result> {
    for (let retry = 0; ; retry++) {
      try {
        return await attempt();
      } catch (error) {
        const isOverload = error instanceof TrawlError && error.status === TOO_MANY_REQUESTS;
        if (!isOverload || retry === MAX_RETRIES || !mayRepeat()) throw error;
      }
      await this.#backOff(counter, retry);
    }
  }

  async #backOff(counter: "bulkRetries" | "searchRetries", retry: number): Promise<void> {
    this.tally[counter]++;
    const until = this.node.clock.elapsed() + Math.min(MAX_RETRY_MILLIS, FIRST_RETRY_MILLIS * 2 ** retry);
    await this.pace.sleep(() => until, this.task.signal);
    this.task.signal.throwIfAborted();
  }

  /** A lower rate counts only from the next page, as the scroll has been promised no more than `keptForMillis`. */
  async #throttle(startedAt: number, documents: number, keptForMillis: number): Promise<void> {
    const { node, pace, tally, task } = this;
    const until = (): number => startedAt + Math.min(keptForMillis, pace.millisFor(documents));
    const since = node.clock.elapsed();
    if (until() <= since) return;
    tally.throttledUntil = until;
    await pace.sleep(until, task.signal);
    tally.throttledUntil = undefined;
    tally.throttledMillis += node.clock.elapsed() - since;
  }
}
