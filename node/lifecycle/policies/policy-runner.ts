/** Runs each index's current step on the master. It remembers only when it last tried, so any master can go on. */
import { TrawlError } from "../../base/errors.js";
import { parseDuration } from "../../base/units.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { holderOf } from "../../cluster/data-streams.js";
import { selection } from "../../cluster/layered-map.js";
import type { MasterService } from "../../cluster/master-service.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { isInScope } from "../../security/permission.js";
import type { MasterDuty } from "../master-duty.js";
import { isUnderLoad } from "../node-quiet.js";
import { describeKey, entering } from "./progress.js";
import type { Step, StepContext, Verdict } from "./step.js";
import { isStopped, POLICIES, policyNameOf, PROGRESS, type Progress } from "./tables.js";
import { currentStep, isManaged, nextKey, reconcile } from "./transitions.js";

const MAX_RUNNING = 32;
const MAX_HEAVY = 2;
const MIN_POLL_MILLIS = 100;
/** The longest pause before a step that is not polled is tried again, or a phase that is due begins. */
const TICK_MILLIS = 10_000;
/** A cluster that is always busy still needs the space that a merge or a shrink gives back. */
const MAX_YIELD_MILLIS = 3_600_000;
/** Timers are not exact, and a pass that came a little early would double the pause. */
const PAUSE_SHARE = 0.9;
const PASSING_ERRORS = new Set(["snapshot_in_progress_exception", "node_disconnected_exception"]);

const indicesInCare = selection<IndexMetadata>((index) => isManaged(index) || index.succeeds !== undefined);

interface Rest {
  readonly attempt: string;
  readonly since: number;
  readonly isLong: boolean;
}

/** The same for as long as an index stays at one step, under one definition. */
function attemptOf(progress: Progress): string {
  return `${describeKey(progress)}/${progress.runId}/${progress.stepAt}/${progress.cached?.version}`;
}

function checkScope({ index, progress: { cached, origin } }: StepContext): void {
  const scope = cached?.scope;
  if (!scope || isInScope(scope, holderOf(index)) || isInScope(scope, origin)) return;
  const reason = `the user who last changed policy [${cached.policy}] may not manage [${holderOf(index)}]`;
  throw new TrawlError(403, "security_exception", reason);
}

export class PolicyRunner implements MasterDuty {
  readonly name = "index-lifecycle";
  /** By index UUID. */
  readonly #running = new Map<string, Step>();
  readonly #resting = new Map<string, Rest>();
  #queue: IndexMetadata[] = [];
  #isStopped = false;

  constructor(
    private readonly node: NodeServices,
    private readonly service: MasterService,
  ) {}

  isNeeded(state: ClusterState): boolean {
    if (isStopped(state)) return false;
    return rowsOf(state, PROGRESS).size > 0 || indicesInCare(state.indices).size > 0;
  }

  intervalMillis(state: ClusterState): number {
    return Math.min(this.#pollMillis(state), TICK_MILLIS);
  }

  /** It does not wait for the steps that it starts: a long merge must not hold up a rollover. */
  async pass(): Promise<void> {
    const { cluster, clock, newId } = this.node;
    if (reconcile(cluster.state, { now: clock.now(), newId }) !== cluster.state) {
      await this.service.submit("ilm-phases", (state, context) =>
        isStopped(state) ? state : reconcile(state, context),
      );
    }
    const rows = rowsOf(cluster.state, PROGRESS);
    for (const uuid of this.#resting.keys()) if (!rows.has(uuid)) this.#resting.delete(uuid);
    this.#queue = [...cluster.state.indices.values()].filter(({ uuid }) => rows.has(uuid)).reverse();
    this.#startSteps();
  }

  stop(): void {
    this.#isStopped = true;
  }

  #pollMillis(state: ClusterState): number {
    const name = "indices.lifecycle.poll_interval";
    return Math.max(MIN_POLL_MILLIS, parseDuration(clusterSetting(state, this.node.settings, name), name));
  }

  #startSteps(): void {
    const { state } = this.node.cluster;
    if (this.#isStopped || !this.service.leader || isStopped(state)) return;
    for (let queued; this.#running.size < MAX_RUNNING && (queued = this.#queue.pop());) {
      const { name, uuid } = queued;
      const [index, progress] = [state.indices.get(name), rowsOf(state, PROGRESS).get(uuid)];
      const step = progress && currentStep(progress);
      if (index?.uuid !== uuid || !step || this.#running.has(uuid) || this.#isResting(state, uuid, progress)) continue;
      if (!rowsOf(state, POLICIES).has(policyNameOf(index) ?? "")) continue;
      this.#running.set(uuid, step);
      void this.#run(step, { node: this.node, state, index, progress }).then(() => {
        this.#running.delete(uuid);
        this.#startSteps();
      });
    }
  }

  #isResting(state: ClusterState, uuid: string, progress: Progress): boolean {
    const rest = this.#resting.get(uuid);
    if (rest?.attempt !== attemptOf(progress)) return false;
    const pause = rest.isLong ? this.#pollMillis(state) : this.intervalMillis(state);
    return this.node.clock.elapsed() - rest.since < PAUSE_SHARE * pause;
  }

  /** It never rejects. */
  async #run(step: Step, context: StepContext): Promise<void> {
    const { index, progress } = context;
    const since = this.node.clock.elapsed();
    const rest = (isLong: boolean): void =>
      void this.#resting.set(index.uuid, { attempt: attemptOf(progress), since, isLong });
    try {
      checkScope(context);
      const pending = step.isHeavy ? this.#runHeavy(step, context) : step.check?.(context);
      if (pending instanceof Promise) rest(step.polls ?? false);
      await this.#follow(await pending, step, context);
    } catch (thrown) {
      const { status, type, message: reason } = TrawlError.from(thrown);
      const isPassing = status === 429 || status === 503 || PASSING_ERRORS.has(type);
      rest(!isPassing);
      const failure = { type, reason, retries: (progress.failure?.retries ?? -1) + 1 };
      if (!isPassing && reason !== progress.failure?.reason) {
        this.node.logger.warn(
          { err: thrown, index: index.name, step: describeKey(progress) },
          "a lifecycle step failed",
        );
      }
      await this.#note(context, isPassing ? { waitingFor: reason } : { failure }).catch(() => undefined);
    }
  }

  async #runHeavy(step: Step, context: StepContext): Promise<Verdict> {
    const { node, index, progress } = context;
    if ([...this.#running.values()].filter(({ isHeavy }) => isHeavy).length > MAX_HEAVY) {
      // So that it does not count against those that are asked after it.
      this.#running.set(index.uuid, { name: step.name });
      return { wait: "other indices are being merged or copied" };
    }
    if (node.clock.now() - progress.stepAt < MAX_YIELD_MILLIS && (await isUnderLoad(node, index))) {
      return { wait: `requests are queueing on the nodes of [${index.name}]` };
    }
    await this.#note(context, {});
    return step.check?.(context);
  }

  async #follow(verdict: Verdict, step: Step, context: StepContext): Promise<void> {
    if (typeof verdict === "object" && "wait" in verdict) return this.#note(context, { waitingFor: verdict.wait });
    await this.#commit(context, (state, index, progress, change) => {
      const key =
        typeof verdict === "object" ? { ...progress, step: verdict.goTo } : nextKey(progress, verdict === "skip");
      const applied = verdict === undefined && step.apply ? step.apply(state, index, { ...change, progress }) : state;
      // A swap has moved the row to the successor.
      const [uuid] = rowsOf(applied, PROGRESS).has(index.uuid)
        ? [index.uuid]
        : [...rowsOf(applied, PROGRESS)].find(([, row]) => row === progress)!;
      return withRow(applied, PROGRESS, uuid, entering(progress, key, change));
    });
  }

  async #note(context: StepContext, { waitingFor, failure }: Pick<Progress, "waitingFor" | "failure">): Promise<void> {
    const known = rowsOf(this.node.cluster.state, PROGRESS).get(context.index.uuid);
    if (known?.waitingFor === waitingFor && known?.failure === failure) return;
    await this.#commit(context, (state, index, progress) =>
      withRow(state, PROGRESS, index.uuid, { ...progress, waitingFor, failure }),
    );
  }

  /** Changes nothing if the index has left the step meanwhile. */
  async #commit(
    seen: StepContext,
    change: (state: ClusterState, index: IndexMetadata, progress: Progress, context: ChangeContext) => ClusterState,
  ): Promise<void> {
    const { name, uuid } = seen.index;
    await this.service.submit(`ilm-step [${name}] ${describeKey(seen.progress)}`, (state, context) => {
      const [index, progress] = [state.indices.get(name), rowsOf(state, PROGRESS).get(uuid)];
      if (index?.uuid !== uuid || !progress || !isManaged(index) || isStopped(state)) return state;
      return attemptOf(progress) === attemptOf(seen.progress) ? change(state, index, progress, context) : state;
    });
  }
}
