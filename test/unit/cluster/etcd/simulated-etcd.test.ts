import { SimulatedEtcd } from "../../../simulation/world/simulated-etcd.js";
import { connectTo } from "../../../support/bare-cluster.js";
import { keyValueContract } from "../../../support/key-value-contract.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

const MAX_OPERATIONS = 8;
const clock = new SimulatedClock();
const etcd = new SimulatedEtcd(clock, MAX_OPERATIONS);

keyValueContract(() => ({
  store: connectTo(etcd),
  maxOperations: MAX_OPERATIONS,
  pass: (millis) => clock.advance(millis),
  compact: async () => etcd.compact(),
}));
