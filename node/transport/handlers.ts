import type { Action } from "../base/action.js";
import { TrawlError } from "../base/errors.js";
import { onAbort } from "../base/on-abort.js";
import { cancelled, notConnected } from "./transport-errors.js";
import type { TransportHandler } from "./transport.js";

/** What this node answers, by the name of the action. */
export class Handlers {
  readonly #byAction = new Map<string, TransportHandler<never, unknown>>();
  readonly #actions = new Map<string, Action<never, unknown>>();

  constructor(private readonly nodeId: string) {}

  set(action: Action<never, unknown>, handler: TransportHandler<never, unknown>): void {
    this.#byAction.set(action.name, handler);
    this.#actions.set(action.name, action);
  }

  definitionOf(action: string): Action<never, unknown> | undefined {
    return this.#actions.get(action);
  }

  /** The handler starts before this returns, which keeps requests in order. */
  async run(action: string, request: unknown, signal?: AbortSignal): Promise<unknown> {
    const handler = this.#byAction.get(action);
    if (!handler) throw notConnected(`no [${action}] on node [${this.nodeId}]`);
    return await handler(request as never, signal);
  }

  /** This node's request to itself. As with any other, an abort does not wait for the handler. */
  call(action: string, request: unknown, signal?: AbortSignal): Promise<unknown> {
    if (!signal) return this.run(action, request);
    return new Promise((resolve, reject) => {
      if (signal.aborted) throw cancelled(action);
      const stopListening = onAbort(signal, () => reject(cancelled(action)));
      void this.run(action, request, signal)
        .then(resolve, (error: unknown) => reject(TrawlError.from(error)))
        .then(stopListening);
    });
  }
}
