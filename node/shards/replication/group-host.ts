import type { Action } from "../../base/action.js";
import type { Clock } from "../../base/clock.js";
import type { Disk } from "../../base/disk.js";
import type { TrawlError } from "../../base/errors.js";
import type { MasterAction } from "../../cluster/master-actions.js";

/** All that a replication group asks of the world. */
export interface GroupHost {
  readonly disk: Disk;
  readonly clock: Clock;
  /** Fails with a `receive_timeout_transport_exception` if there is no answer in time. */
  send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    timeoutMillis: number,
  ): Promise<Response>;
  /** Before it succeeds, the group has been given a plan that holds the change. */
  askMaster<Request>(action: MasterAction<Request>, request: Request): Promise<void>;
  /** One of this copy's own files has failed its checksum. */
  foundDamage(error: TrawlError): void;
}
