import type { ClusterState, ClusterView } from "../cluster/cluster-state.js";

/** A view of the cluster in which every state has been through `show`. It lasts for one request. */
export class MappedView implements ClusterView {
  /** Those who wait for the next state compare identities. */
  #last: readonly [real: ClusterState, shown: ClusterState] | undefined;

  constructor(
    private readonly whole: ClusterView,
    private readonly show: (state: ClusterState) => ClusterState,
  ) {}

  get state(): ClusterState {
    return this.#shown(this.whole.state);
  }

  get hasLeft(): ClusterView["hasLeft"] {
    return this.whole.hasLeft;
  }

  get received(): ClusterView["received"] {
    return this.whole.received;
  }

  onChange(listener: (state: ClusterState, previous: ClusterState) => void): void {
    this.whole.onChange((state, previous) => listener(this.#shown(state), this.show(previous)));
  }

  async waitFor(
    condition: (state: ClusterState) => boolean,
    timeoutMillis: number,
    signal?: AbortSignal,
  ): Promise<ClusterState | undefined> {
    const reached = await this.whole.waitFor((state) => condition(this.#shown(state)), timeoutMillis, signal);
    return reached && this.#shown(reached);
  }

  #shown(state: ClusterState): ClusterState {
    if (this.#last?.[0] !== state) this.#last = [state, this.show(state)];
    return this.#last[1];
  }
}
