import type { NodeServices } from "../node-services.js";
import { continueScroll, releaseContexts } from "../search/held-searches.js";
import { renderResponse } from "../search/render-response.js";
import { search } from "../search/search.js";
import type { ParentTask } from "../search/shard-group.js";
import type { Job, Scroll } from "./job.js";

export class LocalScroll implements Scroll {
  #id: string | undefined;

  /** `current` gives the services with the privileges that the caller has now. */
  constructor(
    private readonly node: NodeServices,
    private readonly current: () => NodeServices,
    private readonly selection: Job["selection"],
    private readonly body: string,
    private readonly task: ParentTask,
  ) {}

  async next(scrollMillis: number): Promise<Uint8Array> {
    const { selection, body, task } = this;
    const source = { api: "scroll", body, overrides: undefined } as const;
    const outcome = await (this.#id === undefined
      ? search(this.current(), { ...selection, source, scrollMillis, task, allowPartial: false })
      : continueScroll(this.current(), this.#id, scrollMillis, task));
    this.#id = outcome.scrollId;
    return Buffer.concat(renderResponse(outcome, false));
  }

  async close(): Promise<void> {
    if (this.#id !== undefined) await releaseContexts(this.node, "scroll", [this.#id]);
  }
}
