import { ShardWorkload } from "../../support/shard-workload.js";
import type { Fault } from "../../support/simulated-disk.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

const STEPS = 30;
const SEEDS = Array.from({ length: Number(process.env.TRAWL_TEST_SEEDS ?? 1) }, (_, i) => i + 1);

/** Runs `job` with a fault at the disk's nth operation from now, and tells whether it got that far. */
async function withFault(workload: ShardWorkload, nth: number, fault: Fault, job: () => unknown): Promise<boolean> {
  const { disk } = workload.shard;
  const at = disk.operations + nth;
  disk.fault = () => (disk.operations === at ? fault : undefined);
  try {
    await job();
  } catch (error) {
    if (!/EIO|crashed/.test((error as Error).message)) throw error;
  }
  disk.fault = () => undefined;
  return disk.operations >= at;
}

async function run(workload: ShardWorkload, steps = STEPS): Promise<void> {
  workload.open();
  for (let step = 0; step < steps; step++) await workload.step();
  await workload.settle();
}

async function recover(workload: ShardWorkload, after: "process" | "power"): Promise<void> {
  await workload.shard.crash(after);
  await workload.settle();
  workload.open();
  workload.checkGets();
}

describe.each(SEEDS)("nothing acknowledged is lost, and nothing doubled (seed %i)", (seed) => {
  test.each([
    ["a power cut", "crash", ["power"]],
    ["a crash, then a power cut", "crash", ["process", "power"]],
    ["an error, then a restart and a power cut", "error", ["process", "power"]],
  ] as const)("by %s at any disk operation", async (_, fault, endings) => {
    let nth = 0;
    for (let reached = true; reached;) {
      const workload = new ShardWorkload(seed);
      reached = await withFault(workload, ++nth, fault, () => run(workload));
      for (const ending of endings) await recover(workload, ending);
      await workload.shard.crash("process");
    }
    expect(nth).toBeGreaterThan(30);
  });

  test.each(["process", "power"] as const)(
    "by a power cut at any step of recovering from a %s failure",
    async (kind) => {
      let nth = 0;
      for (let reached = true; reached;) {
        const workload = new ShardWorkload(seed);
        await run(workload, 12);
        for (let step = 0; step < 6; step++) await workload.step();
        await workload.shard.crash(kind);
        await workload.settle();
        reached = await withFault(workload, ++nth, "crash", () => workload.open());
        await recover(workload, "power");
        await workload.shard.crash("process");
      }
      expect(nth).toBeGreaterThan(8);
    },
  );
});

test("a commit whose rename was never synced survives a crash, then a power cut during the clean-up", async () => {
  for (let seed = 0; seed < 20; seed++) {
    const shard = new SimulatedShard({ seed }).open();
    await shard.write([request("index", "a", {})]);
    let isRenamed = false;
    shard.disk.fault = (operation) => (isRenamed ? "crash" : void (isRenamed = operation === "rename"));
    expect(() => shard.writer.flush()).toThrow("EIO");
    await shard.crash("process");
    shard.disk.fault = (operation) => (operation === "create" ? "crash" : undefined);
    expect(() => shard.open()).toThrow("EIO");
    await shard.crash("power");
    expect(shard.open().get("a")?.version).toBe(1);
  }
});
