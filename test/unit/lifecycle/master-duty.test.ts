import { AppliedState } from "../../../node/cluster/applied-state.js";
import { EMPTY_STATE } from "../../../node/cluster/cluster-state.js";
import { performDuty } from "../../../node/lifecycle/master-duty.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

function start(work: (signal: AbortSignal) => Promise<void> = async () => {}) {
  const clock = new SimulatedClock();
  const warnings: string[] = [];
  const logger = { warn: (_, message) => warnings.push(message) };
  const cluster = new AppliedState({ ...EMPTY_STATE, masterNodeId: "me", epoch: 1 }, clock, logger);
  const passes: AbortSignal[] = [];
  const stop = performDuty(
    { cluster, clock, logger, transport: { localNodeId: "me" } },
    {
      name: "mend nets",
      isNeeded: (state) => state.epoch === 1,
      intervalMillis: () => 1000,
      pass: (signal) => (passes.push(signal), work(signal)),
    },
  );
  return { clock, passes, warnings, stop, change: (fields = {}) => cluster.apply({ ...cluster.state, ...fields }) };
}

test("a duty runs at its interval, and once for a burst of changes", async () => {
  const { clock, passes, change } = start();
  await clock.advance(2100);
  expect(passes).toHaveLength(3);
  for (let i = 0; i < 5; i++) change();
  await clock.advance(100);
  expect(passes).toHaveLength(4);
});

test.each([{ epoch: 2 }, { masterNodeId: "other" }])("it holds no timer after %j", async (fields) => {
  const { clock, passes, change } = start();
  await clock.advance(100);
  change(fields);
  expect(clock.timerCount).toBe(0);
  change({ epoch: 1, masterNodeId: "me" });
  await clock.advance(100);
  expect(passes).toHaveLength(2);
});

test("passes never overlap, and one is aborted when the node stops leading", async () => {
  const { clock, passes, change } = start(() => new Promise(() => {}));
  await clock.advance(100);
  change();
  await clock.advance(5000);
  expect(passes.map((signal) => signal.aborted)).toEqual([false]);
  change({ masterNodeId: undefined });
  expect(passes[0].aborted).toBe(true);
});

test("a failed pass is logged and tried again, until the duty is stopped", async () => {
  const { clock, warnings, stop } = start(() => Promise.reject(new Error("torn")));
  await clock.advance(1100);
  expect(warnings).toHaveLength(2);
  stop();
  expect(clock.timerCount).toBe(0);
});
