import type { Action } from "../../base/action.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { Transport } from "../../transport/transport.js";
import * as actions from "./replica-actions.js";
import type { ReplicaRoom } from "./replica-room.js";
import { STATE_WAIT_MILLIS, type Replica } from "./replica.js";

/** Answers primaries. `find` throws unless this node has the copy that a message names. */
export function serveReplicas(
  transport: Transport,
  cluster: ClusterView,
  room: ReplicaRoom,
  find: (address: actions.ToReplica) => Replica,
): void {
  const serve = <Request extends actions.ToReplica, Response>(
    action: Action<Request, Response>,
    handle: (replica: Replica, request: Request) => Promise<Response>,
  ): void => transport.handle(action, (request) => handle(find(request), request));

  transport.handle(actions.align, async (request, signal) => {
    await cluster.waitFor(({ version }) => version >= request.stateVersion, STATE_WAIT_MILLIS, signal);
    return find(request).align(request);
  });
  serve(actions.append, (replica, request) => room.during(request, () => replica.append(request)));
  serve(actions.show, (replica, request) => replica.show(request));
  serve(actions.beginCopy, (replica, request) => replica.beginCopy(request));
  serve(actions.copyChunk, (replica, request) => replica.copyChunk(request));
  serve(actions.finishCopy, (replica, request) => replica.finishCopy(request));
  serve(actions.copyTombstones, (replica, request) => replica.copyTombstones(request));
}
