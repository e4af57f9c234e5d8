import type { Action } from "../base/action.js";
import { illegalArgument } from "../base/errors.js";
import type { Transport } from "../transport/transport.js";
import type { Change, ChangeContext } from "./change.js";
import type { ClusterState } from "./cluster-state.js";
import { changeOnce, notMaster, pendingTasks, type Committed } from "./master-actions.js";
import type { Master } from "./master.js";

type RequestedChange<Request> = (state: ClusterState, request: Request, context: ChangeContext) => ClusterState;

export interface Leader {
  readonly master: Master;
  /** Waits, for a bounded time, until every node has this version or has failed. */
  delivered(version: number): Promise<void>;
}

/** A retry comes within seconds of its first try, and only changes that a person or a tool asks for are counted. */
const REMEMBERED_REQUESTS = 512;

/** The master's actions. Every node registers them, and refuses them with a `not_master_exception` unless it leads. */
export class MasterService {
  /** Set while this node leads. */
  leader: Leader | undefined;
  readonly #transport: Transport;
  readonly #changes = new Map<string, RequestedChange<never>>();

  constructor(transport: Transport) {
    this.#transport = transport;
    transport.handle(pendingTasks, () => this.#leading().master.pendingTasks);
    transport.handle(changeOnce, async ({ id, action, request }) => {
      const change = this.#changes.get(action);
      if (!change) throw illegalArgument(`the master knows no change [${action}]`);
      const leader = this.#leading();
      const committed = await leader.master.submit(sourceOf(action, request), (state, context) => {
        if (state.appliedRequests.has(id)) return state;
        const next = change(state, request as never, context);
        return next === state ? state : remember(next, id, context.now);
      });
      // These are users' changes, and the user's next request may go to any node.
      await leader.delivered(committed.version);
      return committed;
    });
  }

  /** Serves an action by committing the change that it asks for. */
  serve<Request>(action: Action<Request, Committed>, change: RequestedChange<Request>): void {
    this.#changes.set(action.name, change);
    this.#transport.handle(action, (request) =>
      this.submit(sourceOf(action.name, request), (state, context) => change(state, request, context)),
    );
  }

  /** Serves an action that the master answers from its last committed state. */
  answer<Request, Response>(
    action: Action<Request, Response>,
    respond: (state: ClusterState, request: Request, context: ChangeContext) => Response | Promise<Response>,
  ): void {
    this.#transport.handle(action, (request) => {
      const { master } = this.#leading();
      return respond(master.state, request, master.context());
    });
  }

  /** `source` names the change among the pending tasks. */
  async submit(source: string, change: Change): Promise<Committed> {
    return this.#leading().master.submit(source, change);
  }

  #leading(): Leader {
    if (!this.leader) throw notMaster();
    return this.leader;
  }
}

function sourceOf(action: string, request: unknown): string {
  const { name } = Object(request) as { name?: unknown };
  const kind = action.slice(action.indexOf("/") + 1);
  return typeof name === "string" ? `${kind} [${name}]` : kind;
}

function remember(state: ClusterState, id: string, now: number): ClusterState {
  const earlier = [...state.appliedRequests].slice(1 - REMEMBERED_REQUESTS);
  return { ...state, appliedRequests: new Map(earlier).set(id, now) };
}
