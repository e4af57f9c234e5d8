/** One pass over one resource whose cluster answers: observe, plan, apply, and look again. */
import type { ContentSpec, ContentStatus } from "../api/contents/content-kind.js";
import { HttpError, messageOf } from "../kube/http.js";
import { refused, waiting } from "./content-module.js";
import type { Change, ContentModule, Lookups, Obstacle, Subject, Write } from "./content-module.js";

/** A user takes the most: its Secret, then the user, and then a look that finds nothing to do. */
const MAX_ROUNDS = 4;

export interface Target extends Lookups {
  readonly write: (write: Write) => Promise<void>;
}

export interface Result {
  /** The status, but for its conditions. */
  readonly known: ContentStatus;
  readonly obstacle?: Obstacle;
  /** What is to be said of a resource that is ready. */
  readonly remark?: string;
  readonly made?: readonly Change[];
  /** The differences that a change through the API has caused, whether or not they were corrected. */
  readonly drift?: string;
}

/** A 4xx will be the same until someone changes something. */
export function obstacleOf(error: unknown): Obstacle {
  const message = messageOf(error);
  if (!(error instanceof HttpError) || error.status === 429 || error.status === 503)
    return waiting("ClusterUnavailable", message);
  return error.status < 500 ? refused("Refused", message) : { phase: "Failed", reason: "RequestFailed", message };
}

export async function converge(
  module: ContentModule,
  start: Subject<ContentSpec, ContentStatus>,
  target: Target,
): Promise<Result> {
  const { spec, metadata } = start.resource;
  const wasApplied = start.known.appliedGeneration === metadata.generation;
  const made: Change<ContentStatus>[] = [];
  let { known } = start;
  let drift: string | undefined;
  try {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const subject = { ...start, known };
      const { changes, obstacle, handedOver, notes } = module.plan(subject, await module.observe(subject, target));
      if (!changes) return { known, obstacle, made, drift };

      const rewritten = changes.find(({ digest }) => digest !== undefined)?.digest;
      const isSettled = rewritten === known.rewritten || made.some(({ digest }) => digest !== undefined);
      if (isSettled) known = { ...known, rewritten };
      let due = changes.filter(({ digest }) => digest === undefined || !isSettled);

      const drifted = wasApplied ? due.filter(({ isRoutine }) => !isRoutine) : [];
      const isLeft = drifted.length > 0 && (handedOver !== undefined || spec.onDrift === "Report");
      if (drifted.length > 0 && handedOver === undefined) drift ??= drifted.map((each) => each.difference).join("; ");
      if (isLeft) due = due.filter(({ isRoutine }) => isRoutine);

      if (due.length === 0) {
        known = { ...known, ...notes, appliedGeneration: metadata.generation };
        const left =
          isLeft && drift !== undefined && ({ phase: "Drifted", reason: "Drifted", message: drift } as const);
        return { known, obstacle: left || obstacle, remark: handedOver, made, drift };
      }
      for (const change of due) {
        await target.write(change);
        made.push(change);
        known = { ...known, ...change.notes };
      }
    }
    const message = `After it was set, ${made.at(-1)!.difference}`;
    return { known, obstacle: { phase: "Failed", reason: "NotConverging", message }, made, drift };
  } catch (error) {
    return { known, obstacle: obstacleOf(error), made, drift };
  }
}
