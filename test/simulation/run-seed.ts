import { Administrator } from "./administrator.js";
import { checkRecovery, checkRepair, unrest } from "./checks/final-checks.js";
import { checkRealtimeGets } from "./checks/realtime-gets.js";
import { countSituations } from "./checks/situations.js";
import { Clients, INDEX_NAMES } from "./clients.js";
import { FAULTS } from "./faults/faults.js";
import { PLOTS } from "./faults/plots.js";
import { Stage } from "./faults/stage.js";
import { withInstruments } from "./instruments.js";
import { SimulatedCluster } from "./simulated-cluster.js";
import { World, type TraceOptions, type Violation } from "./world/world.js";

const LONGEST_RUN_MILLIS = 400_000;
const MOST_STEPS = 500_000;
const AMBUSH_MILLIS = 300;
const BIT_ROT_SHARE = 0.1;

export const TROUBLES = [...Object.keys(FAULTS), ...Object.keys(PLOTS)];

export interface RunOptions extends TraceOptions {
  /** The faults and plots that the seed may choose from. */
  readonly troubleNames?: readonly string[];
}

export interface RunResult {
  readonly violation: Violation | undefined;
  readonly hash: number;
  readonly steps: number;
  readonly simulatedMillis: number;
  readonly acknowledgedWrites: number;
  readonly reached: ReadonlyMap<string, number>;
}

/** One cluster's life: it starts, suffers faults under writes, and has to recover. The seed decides everything. */
export function runSeed(seed: number, { troubleNames = TROUBLES, ...options }: RunOptions = {}): Promise<RunResult> {
  const world = new World(seed, options);
  const { scheduler, trace } = world;
  return withInstruments(world, async (observe) => {
    const cluster = new SimulatedCluster(world);
    const stage = new Stage(cluster, new Clients(cluster), new Administrator(cluster));
    observe(cluster);
    checkRealtimeGets(stage);
    countSituations(stage);
    let isOver = false;
    const crashed = (error: unknown): void => world.violate("no internal error", String((error as Error).stack));
    void play(stage, troubleNames)
      .catch(crashed)
      .then(() => (isOver = true));
    scheduler.after(LONGEST_RUN_MILLIS, () =>
      world.violate("the cluster settles", `the run never ends: ${unrest(stage)}`),
    );
    const afterStep = (): boolean => {
      cluster.ledger.afterStep();
      if (scheduler.steps > MOST_STEPS)
        world.violate("the cluster settles", `it is still busy after ${MOST_STEPS} steps`);
      return !isOver && !world.violation;
    };
    await scheduler.run(afterStep).catch(crashed);
    return stage.clients.writes.filter(({ outcome }) => outcome?.kind === "acknowledged").length;
  }).then((acknowledgedWrites) => {
    const { hash, reached } = trace;
    return {
      violation: world.violation,
      hash,
      reached,
      steps: scheduler.steps,
      simulatedMillis: scheduler.time,
      acknowledgedWrites,
    };
  });
}

async function play(stage: Stage, troubleNames: readonly string[]): Promise<void> {
  const { cluster, clients, admin, world, random } = stage;
  for (const node of cluster.nodes) node.start();
  await cluster.until(() => unrest(stage) === undefined, 5000);
  await Promise.all(INDEX_NAMES.slice(0, random.chance(0.25) ? 2 : 1).map((name) => admin.createIndex(name)));
  if (random.chance(0.9)) await cluster.until(() => unrest(stage) === undefined, 2000);

  // A few kinds of trouble, repeated, go deeper than a little of everything.
  const mix = world.shuffled(troubleNames).slice(0, random.int(2, 6));
  const troubles: Promise<void>[] = [];
  for (let count = random.int(2, 5); count > 0; count--) {
    const trouble = cause(stage, random.pick(mix));
    troubles.push(trouble);
    if (random.chance(0.4)) await stage.sleep(1, 2000);
    else await withTrickle(stage, trouble).then(() => stage.sleep(5, 1000));
  }
  await withTrickle(stage, Promise.all(troubles));
  clients.burst();
  await stage.sleep(11, 20);
  world.trace.note("fault", "no more follow");
  await checkRecovery(stage);
  if (random.chance(BIT_ROT_SHARE)) await checkRepair(stage);
}

/** Keeps a few requests coming while `work` lasts. */
async function withTrickle(stage: Stage, work: Promise<unknown>): Promise<void> {
  const done = work.then(() => true);
  while (!(await Promise.race([done, stage.sleep(200, 2500)]))) void stage.clients.request();
}

async function cause(stage: Stage, name: string): Promise<void> {
  const { cluster, clients, admin, world, random } = stage;
  const shard = cluster.anyShard();
  const holders = cluster.nodesOf(shard?.copies ?? []);
  clients.burst();
  if (shard && random.chance(0.4)) world.scheduler.after(world.span(0.5, 20), () => void admin.maintain(shard));
  await stage.sleep(0.5, 15);
  if (name in PLOTS) {
    world.trace.note("fault", name, () => shard?.name ?? "");
    return shard && holders.length > 0 ? PLOTS[name](stage, shard, holders) : undefined;
  }
  let victim = random.pick([holders[0], random.pick(holders), cluster.master, undefined]) ?? random.pick(cluster.nodes);
  if (shard && random.chance(0.5)) {
    // The fault lies in wait for one of the messages that a change of the routing sets off.
    if (random.chance(0.4)) void admin.changeReplicas(shard);
    else if (!admin.move(shard, random.pick(holders)) && holders.length > 0)
      void admin.cancel(shard, random.pick(holders));
    let countdown = random.int(0, 15);
    const delivery = await cluster.nextDelivery(
      ({ action }) => !action.startsWith("membership/") && countdown-- === 0,
      AMBUSH_MILLIS,
    );
    if (delivery && random.chance(0.5)) victim = delivery.node;
    clients.burst();
    await stage.sleep(0.01, 3);
  }
  world.trace.note("fault", name, () => victim.name);
  await FAULTS[name](stage, victim);
}
