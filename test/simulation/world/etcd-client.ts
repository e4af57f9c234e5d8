import { etcdError, isEtcdError, type KeyValueStore } from "../../../node/cluster/etcd/key-value-store.js";
import type { Network } from "./network.js";
import type { SimulatedEtcd } from "./simulated-etcd.js";
import type { SimulatedProcess } from "./simulated-process.js";
import type { World } from "./world.js";

export const ETCD_HOST = "etcd";
const TIMEOUT_MILLIS = 1500;

/** One process's way to etcd. A call that has timed out is still carried out when it arrives. */
export function etcdClient(
  world: World,
  network: Network,
  etcd: SimulatedEtcd,
  owner: SimulatedProcess,
): KeyValueStore {
  const call = <Result>(name: string, perform: () => Result): Promise<Result> =>
    new Promise((resolve, reject) => {
      let hasCommitted = false;
      let hasTimedOut = false;
      const noteLateCommit = (): unknown =>
        hasCommitted && hasTimedOut && world.trace.reach("an etcd transaction times out yet commits");
      const cancelTimeout = owner.main.after(TIMEOUT_MILLIS, () => {
        hasTimedOut = true;
        noteLateCommit();
        reject(etcdError("unavailable", "etcd does not answer"));
      });
      const reply = (settle: () => void): void =>
        network.carry(ETCD_HOST, owner.name, () =>
          owner.main.whenFree(() => {
            cancelTimeout();
            settle();
          }),
        );
      if (!owner.isAlive) return;
      network.carry(owner.name, ETCD_HOST, () => {
        if (!etcd.hasQuorum) return;
        world.trace.message(ETCD_HOST, name, () => `from ${owner.name}`);
        const { revision } = etcd;
        try {
          const result = perform();
          hasCommitted = name === "transact" && etcd.revision > revision;
          noteLateCommit();
          reply(() => resolve(result));
        } catch (error) {
          if (isEtcdError(error, "compacted")) world.trace.reach("etcd has compacted what a master reads");
          if (isEtcdError(error, "too_large")) world.trace.reach("a commit is too large for one transaction");
          reply(() => reject(error));
        }
      });
    });
  return {
    get: (key) => call("get", () => etcd.entries.get(key)),
    range: (request) =>
      // Shorter pages than were asked for, so that a small state takes several too.
      call("range", () => etcd.range({ ...request, limit: Math.min(request.limit, world.random.int(3, 12)) })),
    transact: (conditions, writes) =>
      call("transact", () => {
        const outcome = etcd.transact(conditions, writes, owner.name);
        if (!outcome.succeeded && conditions.length > 1) world.trace.reach("etcd refuses a master's transaction");
        return outcome;
      }),
    grantLease: (ttlSeconds) => call("grant", () => etcd.grantLease(ttlSeconds)),
    renewLease: (lease) => call("renew", () => etcd.renewLease(lease)),
    revokeLease: (lease) => call("revoke", () => etcd.revokeLease(lease)),
    close: () => undefined,
  };
}
