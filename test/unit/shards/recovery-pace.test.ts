import { EMPTY_STATE } from "../../../node/cluster/cluster-state.js";
import { RecoveryPace } from "../../../node/shards/replication/recovery-pace.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

test("recoveries share the limit, and a new limit frees those that wait", async () => {
  const clock = new SimulatedClock();
  const cluster = { state: { ...EMPTY_STATE, persistentSettings: { "indices.recovery.max_bytes_per_sec": "1000b" } } };
  const pace = new RecoveryPace({ clock, cluster, settings: {} });
  let sent = 0;
  for (let i = 0; i < 10; i++) void pace.admit(2000).then(() => sent++);
  await clock.advance(5000);
  expect(sent).toBe(3);
  cluster.state.persistentSettings["indices.recovery.max_bytes_per_sec"] = "0b";
  await clock.advance(1000);
  expect(sent).toBe(10);
});
