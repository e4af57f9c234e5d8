import { WorkQueue } from "../../../../operator/kube/work-queue.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

type Job = (key: string, sleep: (millis: number) => Promise<void>) => Promise<number | undefined | void>;

function queueOf(concurrency: number, job: Job) {
  const clock = new SimulatedClock();
  const sleep = (millis: number) => new Promise<void>((resolve) => clock.after(millis, resolve));
  const starts: [string, number][] = [];
  const errors: string[] = [];
  const queue = new WorkQueue({
    clock,
    concurrency,
    work: async (key) => {
      starts.push([key, clock.elapsed()]);
      return (await job(key, sleep)) ?? undefined;
    },
    onError: (key) => errors.push(key),
  });
  const startsOf = (key: string) => starts.filter(([other]) => other === key).map(([, at]) => at);
  return { clock, queue, startsOf, errors };
}

test("additions during a run make one more run, after it", async () => {
  const { clock, queue, startsOf } = queueOf(4, (_, sleep) => sleep(100));
  queue.add("a");
  await clock.advance(10);
  for (let i = 0; i < 5; i++) queue.add("a");
  await clock.advance(1000);
  expect(startsOf("a")).toEqual([0, 100]);
});

test("no more keys run at once than allowed, and they run in order", async () => {
  const { clock, queue, startsOf } = queueOf(2, (_, sleep) => sleep(100));
  const keys = ["a", "b", "c", "d", "e"];
  for (const key of keys) queue.add(key);
  expect([queue.running, queue.depth]).toEqual([2, 3]);
  await clock.advance(1000);
  expect(keys.flatMap(startsOf)).toEqual([0, 0, 100, 100, 200]);
});

test("a key is due again when its work says so, or sooner if it is added", async () => {
  const { clock, queue, startsOf } = queueOf(1, async () => 1000);
  queue.add("a");
  await clock.advance(1500);
  queue.add("a");
  await clock.advance(1200);
  expect(startsOf("a")).toEqual([0, 1000, 1500, 2500]);
});

test("failures back off whatever is added, and a success starts afresh", async () => {
  const outcomes = [false, false, false, true, false, true];
  const { clock, queue, startsOf, errors } = queueOf(1, async () => {
    if (!outcomes.shift()) throw new Error("refused");
  });
  queue.add("a");
  await clock.advance(100);
  queue.add("a");
  await clock.advance(4900);
  queue.add("a");
  await clock.advance(5000);
  expect(startsOf("a")).toEqual([0, 250, 750, 1750, 5000, 5250]);
  expect(errors).toHaveLength(4);
});

test("scenario 14: with 50 clusters, 10 of them unreachable, a new one is acted on at once", async () => {
  const { clock, queue, startsOf } = queueOf(8, async (key, sleep) => {
    await sleep(key.startsWith("unreachable") ? 9000 : 20);
    return key.startsWith("unreachable") ? 500 : 10_000;
  });
  for (let i = 0; i < 50; i++) queue.add(`${i % 5 === 0 ? "unreachable" : "healthy"}-${i}`);
  await clock.advance(20_000);
  for (let i = 0; i < 20; i++) {
    await clock.advance(1700);
    const added = clock.elapsed();
    queue.add(`new-${i}`);
    await clock.advance(300);
    expect(startsOf(`new-${i}`)[0] - added).toBeLessThan(300);
  }
  for (let i = 0; i < 50; i += 5) expect(startsOf(`unreachable-${i}`).length).toBeGreaterThan(1);
});

test("stopping waits for what runs, and starts nothing", async () => {
  const { clock, queue, startsOf } = queueOf(1, (_, sleep) => sleep(100).then(() => 10));
  queue.add("a");
  queue.add("b");
  await clock.until(queue.stop());
  queue.add("c");
  expect([clock.elapsed(), clock.timerCount, startsOf("b"), startsOf("c")]).toEqual([100, 0, [], []]);
});
