/** What an action is made of. */
import type { JsonFields } from "../../base/json-fields.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { PhaseName, Progress } from "./tables.js";

export interface StepContext {
  readonly node: NodeServices;
  readonly state: ClusterState;
  readonly index: IndexMetadata;
  readonly progress: Progress;
}

/** Nothing if the step may be completed. */
export type Verdict =
  /** `explain` shows the reason. Each new text is a change to the cluster state, so it should hold no running count. */
  | { readonly wait: string }
  /** Goes back, or on, to another step of the action. */
  | { readonly goTo: string }
  /** Ends the action. */
  | "skip"
  | undefined;

/** If either part throws, the step is tried again: a 429 or 503 counts as a wait, and anything else as an error. */
export interface Step {
  /** Unique within its action. */
  readonly name: string;
  /**
   * May run any number of times, also on two masters at once. One that answers at once is asked again whenever the
   * state changes; one that returns a promise, after a pause.
   */
  check?(context: StepContext): Verdict | Promise<Verdict>;
  /** Is committed together with the move to the next step, and so happens exactly once. */
  apply?(
    state: ClusterState,
    index: IndexMetadata,
    context: ChangeContext & { readonly progress: Progress },
  ): ClusterState;
  /** The pause is a whole `indices.lifecycle.poll_interval`, and not a few seconds. */
  readonly polls?: boolean;
  /** Few such steps run at a time, and they wait while the index's nodes are busy with clients. */
  readonly isHeavy?: boolean;
}

export interface LifecycleAction {
  readonly phases: readonly PhaseName[];
  /** Reads the options, or throws a 400. It is called when a policy is put, and again whenever steps are needed. */
  steps(options: JsonFields, phase: PhaseName): readonly Step[];
}
