import type { ByteMeter } from "../base/byte-meter.js";
import type { Clock } from "../base/clock.js";
import type { Logger } from "../base/logger.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import type { TaskRegistry } from "../base/task-registry.js";
import type { WorkerPool } from "../base/worker-pool.js";
import type { ClusterView } from "../cluster/cluster-state.js";
import type { Authenticator } from "../security/authenticator.js";
import type { Caller } from "../security/caller.js";
import type { SearchRunner } from "../shards/search/search-runner.js";
import type { Transport } from "../transport/transport.js";
import type { Admission } from "./admission/admission.js";
import type { CopyReader } from "./copies/copy-reader.js";
import type { BulkWorkers } from "./documents/bulk-workers.js";
import type { IngestService } from "./ingest/ingest-service.js";

/** What routes and the coordinator work with. */
export interface NodeServices {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly memory: MemoryLedger;
  readonly newId: () => string;
  readonly cluster: ClusterView;
  readonly transport: Transport;
  /** The search workers, which also take other work that is too heavy for the main thread. */
  readonly workers: WorkerPool;
  /** Runs on those workers what needs a memory budget and may be cancelled. */
  readonly searches: SearchRunner;
  readonly bulkWorkers: BulkWorkers;
  readonly ingest: IngestService;
  readonly admission: Admission;
  readonly tasks: TaskRegistry;
  readonly copies: CopyReader;
  readonly security: Authenticator;
  /** Who sent the request, if security is on. `cluster` then shows only what they may know of. */
  readonly caller?: Caller;
  /** The bodies of the writes that clients have sent to this node. */
  readonly coordinatingWrites: ByteMeter;
}
