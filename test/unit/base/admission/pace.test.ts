import type { Clock } from "../../../../node/base/clock.js";
import { KIB } from "../../../../node/base/units.js";
import { noteConnection, Pace } from "../../../../node/base/admission/pace.js";

let pace: Pace;
let jobs: (() => void)[];

beforeEach(() => {
  jobs = [];
  pace = new Pace({ soon: (job) => void jobs.push(job) } as Clock);
});

async function turns(count: number, during?: () => void): Promise<void> {
  for (let i = 0; i < count; i++) {
    during?.();
    for (const job of jobs.splice(0)) job();
    await Promise.resolve();
  }
}

test("requests start one in a turn, and seldom while connections are coming", async () => {
  const started: number[] = [];
  for (const n of [0, 1, 2, 3, 4]) void pace.turn().then(() => started.push(n));
  await turns(40, noteConnection);
  expect(started).toEqual([0]);
  await turns(2);
  expect(started).toEqual([0, 1, 2]);
  await turns(2);
  expect([started.length, jobs.length]).toEqual([5, 0]);
});

test("sockets are read a little in each turn, and wait while connections are coming", async () => {
  const read = (): Promise<void> | undefined => pace.spend(300 * KIB);
  let resumed = 0;
  expect(read()).toBeUndefined();
  void read()!.then(() => resumed++);
  await turns(3, noteConnection);
  void read()!.then(() => resumed++);
  expect(resumed).toBe(0);
  await turns(1);
  expect([resumed, read()]).toEqual([2, undefined]);
});
