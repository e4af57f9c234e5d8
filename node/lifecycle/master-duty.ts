/** Background work that the elected master drives. Its progress is in the cluster state, so the next master goes on. */
import type { Cancel, Clock } from "../base/clock.js";
import type { Logger } from "../base/logger.js";
import type { ClusterState, ClusterView } from "../cluster/cluster-state.js";

export interface MasterDuty {
  readonly name: string;
  /** Whether there is anything to look after. It is asked of every state, so it must be cheap. */
  isNeeded(state: ClusterState): boolean;
  /** The longest time between two passes. A change of the state brings the next one forward. */
  intervalMillis(state: ClusterState): number;
  /** Takes the steps that are due. `signal` aborts when this node stops leading. It must be safe to repeat. */
  pass(signal: AbortSignal): Promise<void>;
}

export interface DutyHost {
  readonly cluster: ClusterView;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly transport: { readonly localNodeId: string };
}

/** Lets a burst of changes cost one pass. */
const SETTLE_MILLIS = 50;

/** Runs passes, one at a time, while this node is the master. A duty that is not needed holds no timer. */
export function performDuty({ cluster, clock, logger, transport }: DutyHost, duty: MasterDuty): Cancel {
  let running: AbortController | undefined;
  let timer: { readonly at: number; readonly cancel: Cancel } | undefined;
  let isStopped = false;
  const leads = (): boolean => !isStopped && cluster.state.masterNodeId === transport.localNodeId;

  function schedule(millis: number): void {
    const isWanted = leads() && duty.isNeeded(cluster.state);
    const at = clock.elapsed() + millis;
    if (isWanted && timer && timer.at <= at) return;
    timer?.cancel();
    timer = isWanted ? { at, cancel: clock.after(millis, () => void run()) } : undefined;
  }

  async function run(): Promise<void> {
    timer = undefined;
    const seen = cluster.state;
    const { signal } = (running = new AbortController());
    try {
      await duty.pass(signal);
    } catch (error) {
      if (!signal.aborted) logger.warn({ err: error, duty: duty.name }, "a background job failed, and will be retried");
    }
    running = undefined;
    schedule(cluster.state === seen ? duty.intervalMillis(seen) : SETTLE_MILLIS);
  }

  function review(): void {
    if (!running) schedule(SETTLE_MILLIS);
    else if (!leads()) running.abort();
  }

  cluster.onChange(review);
  review();
  return () => {
    isStopped = true;
    review();
  };
}
