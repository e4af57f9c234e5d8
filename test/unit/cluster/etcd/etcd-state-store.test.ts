import { campaign, readLeader } from "../../../../node/cluster/etcd/election.js";
import { EtcdStateStore } from "../../../../node/cluster/etcd/etcd-state-store.js";
import { etcdError, type KeyValueStore } from "../../../../node/cluster/etcd/key-value-store.js";
import { SimulatedEtcd } from "../../../simulation/world/simulated-etcd.js";
import { connectTo } from "../../../support/bare-cluster.js";
import { Random } from "../../../support/random.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

const KEYS = ["a", "b/c", 'd"', "\ud800", "\ud801", "e", "f", "g"];
const sorted = (entries: ReadonlyMap<string, string>): unknown => [...entries].sort();

test.each([1, 2, 3, 4])(
  "commits of any size are all or nothing through lost answers and elections (seed %d)",
  async (seed) => {
    const random = new Random(seed);
    const clock = new SimulatedClock();
    const etcd = new SimulatedEtcd(clock, 3);
    const reliable = connectTo(etcd);
    const depose = async (): Promise<void> => reliable.revokeLease((await readLeader(reliable))?.lease ?? "");
    const late: (() => unknown)[] = [];
    const faulty: KeyValueStore = {
      ...reliable,
      async transact(conditions, writes) {
        if (random.chance(0.03)) await depose();
        if (random.chance(0.3)) late.shift()?.();
        if (random.chance(0.7)) return etcd.transact(conditions, writes);
        const apply = (): unknown => reliable.transact(conditions, writes).catch(() => undefined);
        if (random.chance(0.5)) apply();
        else late.push(apply);
        throw etcdError("unavailable", "no answer");
      },
    };

    let versions = [new Map<string, string>()];
    for (let election = 0; election < 15; election++) {
      await depose();
      const store = new EtcdStateStore(
        faulty,
        (await campaign(reliable, clock, { nodeId: "n", address: "n" }))!,
        clock,
      );
      const stored = await store.load();
      // The last commit was under way when its master was deposed, so it may be there or not.
      expect(stored.version).toBeGreaterThanOrEqual(versions.length - 2);
      expect(sorted(stored.entries)).toEqual(sorted(versions[stored.version]));
      versions = versions.slice(0, stored.version + 1);
      for (let isDeposed = false; !isDeposed;) {
        const keys = KEYS.filter(() => random.chance(0.4));
        const changes = new Map(keys.map((key) => [key, random.chance(0.3) ? null : String(random.int(0, 999))]));
        const next = [...new Map([...versions.at(-1)!, ...changes])].filter(([, text]) => text !== null);
        versions.push(new Map(next as [string, string][]));
        await clock.until(store.commit(versions.length - 2, changes)).catch((error) => {
          expect(error).toMatchObject({ type: "not_master_exception" });
          isDeposed = true;
        });
      }
    }
    expect(versions.length).toBeGreaterThan(20);

    await depose();
    const store = new EtcdStateStore(
      reliable,
      (await campaign(reliable, clock, { nodeId: "n", address: "n" }))!,
      clock,
    );
    await store.commit((await store.load()).version, new Map());
    expect([...etcd.entries.keys()].filter((key) => key.includes("staged"))).toEqual([]);
  },
);
