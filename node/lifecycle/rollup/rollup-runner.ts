/** Hands out the slices of every rollup, and commits how far each has come. Any master can go on from there. */
import { TrawlError } from "../../base/errors.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import type { MasterService } from "../../cluster/master-service.js";
import { rowsOf, withoutRows, withRow } from "../../cluster/tables.js";
import { broadcast } from "../../coordinator/admin/broadcast.js";
import { flushCopies, forceMergeCopies } from "../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { MasterDuty } from "../master-duty.js";
import { isUnderLoad } from "../node-quiet.js";
import { awaitPrimaries } from "../policies/shared-steps.js";
import { fail, ROLLUPS, sourceOf, succeed, targetOf, type RollupJob } from "./jobs.js";
import { askForSlice, askToVerify } from "./node-actions.js";

const RETRY_MILLIS = 1000;

type JobChange = (state: ClusterState, job: RollupJob, target: IndexMetadata) => ClusterState;

const unavailable = (reason: string): TrawlError => new TrawlError(503, "unavailable_shards_exception", reason);

function checkReady(state: ClusterState, source: IndexMetadata, target: IndexMetadata): void {
  checkClusterBlocks(state, "write");
  if (target.flooded) throw unavailable(`a disk that holds [${target.name}] is nearly full`);
  const verdict = awaitPrimaries(state, source) ?? awaitPrimaries(state, target);
  if (typeof verdict === "object" && "wait" in verdict) throw unavailable(verdict.wait);
}

function describe({ message, cause }: TrawlError): string {
  return cause ? `${message}: ${describe(cause)}` : message;
}

export class RollupRunner implements MasterDuty {
  readonly name = "rollup";
  /** By target UUID and part of the job: the node that has the slice, if it is one. */
  readonly #running = new Map<string, string | undefined>();
  /** By target UUID: when a part of it last met with an error. */
  readonly #troubledAt = new Map<string, number>();
  /** By node: how many slices it gets at a time. That grows by one while the node is idle, and falls at once. */
  readonly #limits = new Map<string, number>();

  constructor(
    private readonly node: NodeServices,
    private readonly service: MasterService,
  ) {}

  isNeeded(state: ClusterState): boolean {
    for (const [uuid, job] of rowsOf(state, ROLLUPS)) if (!job.failure || !targetOf(state, uuid, job)) return true;
    return false;
  }

  intervalMillis(): number {
    return RETRY_MILLIS;
  }

  /** It does not wait for what it starts. The change that ends a slice brings the next pass. */
  async pass(): Promise<void> {
    const { state } = this.node.cluster;
    const now = this.node.clock.elapsed();
    for (const [uuid, since] of this.#troubledAt) if (now - since >= RETRY_MILLIS) this.#troubledAt.delete(uuid);
    for (const id of this.#limits.keys()) if (!state.nodes.has(id)) this.#limits.delete(id);
    const cancelled: string[] = [];
    const reports: Promise<void>[] = [];
    for (const [uuid, job] of rowsOf(state, ROLLUPS)) {
      const target = targetOf(state, uuid, job);
      try {
        if (!target) cancelled.push(uuid);
        else if (!job.failure && !this.#troubledAt.has(uuid)) this.#advance(state, job, target);
      } catch (error) {
        reports.push(this.#report(uuid, TrawlError.from(error)));
      }
    }
    await Promise.all(reports);
    if (cancelled.length > 0)
      await this.service.submit("rollup-cancelled", (next) => withoutRows(next, ROLLUPS, cancelled));
  }

  #advance(state: ClusterState, job: RollupJob, target: IndexMetadata): void {
    const source = sourceOf(state, job, target);
    checkReady(state, source, target);
    if (job.shards.every(({ isDone }) => isDone))
      this.#start(target.uuid, "end", undefined, () => this.#finish(source, target));
    else job.shards.forEach((_, shard) => this.#offerSlice(state, job, source, target, shard));
  }

  #offerSlice(state: ClusterState, job: RollupJob, source: IndexMetadata, target: IndexMetadata, shard: number): void {
    const from = job.shards[shard];
    if (from.isDone) return;
    const hasRoom = (id: string): boolean =>
      [...this.#running.values()].filter((each) => each === id).length < (this.#limits.get(id) ?? 1);
    const copies = state.routing.get(source.uuid)![shard];
    const nodeId = copies.find((copy) => copy.state === "started" && hasRoom(copy.nodeId!))?.nodeId;
    if (nodeId === undefined) return;
    this.#start(target.uuid, shard, nodeId, async () => {
      const { progress, capacity } = await askForSlice(this.node, nodeId, [source, target], shard, from);
      this.#limits.set(nodeId, Math.min(capacity, (this.#limits.get(nodeId) ?? 1) + 1));
      await this.#commit(target.uuid, (next, current) =>
        withRow(next, ROLLUPS, target.uuid, {
          ...current,
          waitingFor: undefined,
          shards: current.shards.with(shard, progress),
        }),
      );
    });
  }

  async #finish(source: IndexMetadata, target: IndexMetadata): Promise<void> {
    const { node } = this;
    await askToVerify(node, source, target);
    // This only saves space, so a copy that misses it holds nothing up.
    if (!(await isUnderLoad(node, target))) await broadcast(node, [target], forceMergeCopies, { maxSegments: 1 });
    await broadcast(node, [target], flushCopies, {});
    await this.#commit(target.uuid, (state, job, index) => succeed(state, index, job));
  }

  #start(uuid: string, part: number | "end", nodeId: string | undefined, work: () => Promise<void>): void {
    const key = `${uuid}/${part}`;
    if (this.#running.has(key)) return;
    this.#running.set(key, nodeId);
    void work()
      .catch((error: unknown) => {
        this.#troubledAt.set(uuid, this.node.clock.elapsed());
        if (nodeId !== undefined) this.#limits.delete(nodeId);
        return this.#report(uuid, TrawlError.from(error));
      })
      .finally(() => this.#running.delete(key));
  }

  /** What is wrong with the data ends the job. Anything else may pass, and is waited out. It never rejects. */
  async #report(uuid: string, error: TrawlError): Promise<void> {
    const waitingFor = describe(error);
    const isFinal = error.status === 400 || error.status === 413;
    if (isFinal) this.node.logger.warn({ err: error }, "a rollup failed");
    else if (rowsOf(this.node.cluster.state, ROLLUPS).get(uuid)?.waitingFor === waitingFor) return;
    await this.#commit(uuid, (state, job, target) =>
      isFinal
        ? fail(state, target, job, { status: error.status, type: error.type, reason: waitingFor, details: {} })
        : withRow(state, ROLLUPS, uuid, { ...job, waitingFor }),
    ).catch(() => undefined);
  }

  /** Changes nothing if the job has ended meanwhile. */
  async #commit(uuid: string, change: JobChange): Promise<void> {
    await this.service.submit("rollup-progress", (state) => {
      const job = rowsOf(state, ROLLUPS).get(uuid);
      const target = job && targetOf(state, uuid, job);
      return job && target && !job.failure ? change(state, job, target) : state;
    });
  }
}
