import type { Action } from "../../base/action.js";
import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";
import { GAVE_UP } from "../copies/silence-watch.js";
import type { NodeServices } from "../node-services.js";

type Asker = Pick<NodeServices, "clock" | "copies">;

export interface NodeAnswer<Response> {
  readonly info: NodeInfo;
  readonly response: Response;
}

export interface NodeFailure {
  readonly info: NodeInfo;
  readonly error: TrawlError;
}

/** Both keep the order of the nodes that were asked. */
export interface NodeAnswers<Response> {
  readonly answers: readonly NodeAnswer<Response>[];
  readonly failures: readonly NodeFailure[];
}

/** It gives up on a node that has fallen silent. `timeoutMillis` bounds the wait for a live one, unless negative. */
export async function askNode<Request, Response>(
  { clock, copies }: Asker,
  nodeId: string,
  action: Action<Request, Response>,
  request: Request,
  timeoutMillis = -1,
): Promise<Response> {
  if (timeoutMillis < 0) return copies.watch.send(nodeId, action, request);
  const late = new AbortController();
  const cancelTimer = clock.after(timeoutMillis, () => late.abort());
  try {
    return await copies.watch.send(nodeId, action, request, { signal: late.signal });
  } catch (error) {
    if (!late.signal.aborted) throw error;
    throw new TrawlError(503, GAVE_UP, `node [${nodeId}] did not answer within [${timeoutMillis}ms]`);
  } finally {
    cancelTimer();
  }
}

/** Asks them all at once. It never rejects. */
export async function askNodes<Request, Response>(
  node: Asker,
  nodes: readonly NodeInfo[],
  action: Action<Request, Response>,
  request: Request,
  timeoutMillis?: number,
): Promise<NodeAnswers<Response>> {
  const outcomes = await Promise.all(
    nodes.map((info) =>
      askNode(node, info.id, action, request, timeoutMillis).then(
        (response): NodeAnswer<Response> => ({ info, response }),
        (thrown: unknown): NodeFailure => ({ info, error: TrawlError.from(thrown) }),
      ),
    ),
  );
  return {
    answers: outcomes.filter((outcome) => "response" in outcome),
    failures: outcomes.filter((outcome) => "error" in outcome),
  };
}

export function nodeFailure({ info: { id }, error }: { info: Pick<NodeInfo, "id">; error: TrawlError }): JsonObject {
  return { type: "failed_node_exception", reason: `Failed node [${id}]`, node_id: id, caused_by: error.toJson() };
}

/** The `_nodes` of a response. */
export function nodesSummary({ answers, failures }: NodeAnswers<unknown>): JsonObject {
  return {
    total: answers.length + failures.length,
    successful: answers.length,
    failed: failures.length,
    failures: failures.length > 0 ? failures.map(nodeFailure) : undefined,
  };
}
