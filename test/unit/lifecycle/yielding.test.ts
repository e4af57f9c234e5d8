import { AppliedState } from "../../../node/cluster/applied-state.js";
import type { Change } from "../../../node/cluster/change.js";
import type { MasterService } from "../../../node/cluster/master-service.js";
import { rowsOf } from "../../../node/cluster/tables.js";
import { forceMergeCopies } from "../../../node/coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../../node/coordinator/node-services.js";
import { performDuty } from "../../../node/lifecycle/master-duty.js";
import { serveNodeQuiet } from "../../../node/lifecycle/node-quiet.js";
import { addPolicy } from "../../../node/lifecycle/policies/policy-changes.js";
import { PolicyRunner } from "../../../node/lifecycle/policies/policy-runner.js";
import { PROGRESS } from "../../../node/lifecycle/policies/tables.js";
import { AllocationModel } from "../../support/allocation-model.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

const MINUTE = 60_000;
const policy = { phases: { warm: { min_age: "0ms", actions: { forcemerge: { max_num_segments: 1 } } } } };

/** One node with a policy that merges each of its indices. A merge ends when the test says so. */
function start(indexCount: number) {
  const clock = new SimulatedClock();
  const model = new AllocationModel("a").apply((state, context) => addPolicy(state, { name: "p", policy }, context));
  for (let n = 0; n < indexCount; n++) model.create(`i${n}`, 1, 0).setIndex(`i${n}`, { "lifecycle.name": "p" });
  const logger = { warn: (details: object) => expect(details).toBeUndefined() };
  const cluster = new AppliedState({ ...model.settle().state, masterNodeId: "a" }, clock, logger);
  const gate = { waiting: 0 };
  const merges: (() => void)[] = [];
  const handlers = new Map<string, (request: unknown) => unknown>([
    [forceMergeCopies.action.name, () => new Promise((resolve) => merges.push(() => resolve([{ response: {} }])))],
  ]);
  const node = {
    clock,
    cluster,
    logger,
    settings: {},
    newId: model.context.newId,
    admission: { gates: { search: { stats: () => gate } } },
    coordinatingWrites: { settled: async () => {} },
    tasks: { run: (_: object, work: () => unknown) => work() },
    transport: { localNodeId: "a", handle: ({ name }: Action, handler: () => unknown) => handlers.set(name, handler) },
    copies: { watch: { send: async (_: string, { name }: Action, request: unknown) => handlers.get(name)!(request) } },
  } as unknown as NodeServices;
  const master = {
    leader: {},
    async submit(_: string, change: Change) {
      await Promise.resolve();
      const next = change(cluster.state, { ...model.context, now: clock.now() });
      if (next !== cluster.state) cluster.apply(next);
    },
  } as unknown as MasterService;
  serveNodeQuiet(node);
  performDuty(node, new PolicyRunner(node, master));
  const waits = (): unknown[] => Array.from(rowsOf(cluster.state, PROGRESS).values(), (row) => row.waitingFor);
  return { clock, gate, merges, waits };
}

type Action = { readonly name: string };

test("a merge begins only once no client is waiting", async () => {
  const { clock, gate, merges, waits } = start(1);
  gate.waiting = 1;
  await clock.advance(MINUTE);
  expect([merges.length, waits()]).toEqual([0, ["requests are queueing on the nodes of [i0]"]]);
  gate.waiting = 0;
  await clock.advance(MINUTE);
  expect([merges.length, waits()]).toEqual([1, [undefined]]);
});

test("a node that is never idle merges after an hour", async () => {
  const { clock, gate, merges } = start(1);
  gate.waiting = 1;
  await clock.advance(59 * MINUTE);
  expect(merges).toHaveLength(0);
  await clock.advance(2 * MINUTE);
  expect(merges).toHaveLength(1);
});

test("two indices are merged at a time", async () => {
  const { clock, merges } = start(5);
  await clock.advance(MINUTE);
  expect(merges).toHaveLength(2);
  merges[0]();
  await clock.advance(MINUTE);
  expect(merges).toHaveLength(3);
});
