import { Throttle } from "../../../node/cluster/throttle.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

test("transfers share the rate, and a new rate frees those that wait", async () => {
  const clock = new SimulatedClock();
  let rate = 1000;
  const throttle = new Throttle(clock, () => rate);
  let sent = 0;
  for (let i = 0; i < 10; i++) void throttle.take(2000).then(() => sent++);
  await clock.advance(6500);
  expect(sent).toBe(3);
  rate = 0;
  await clock.advance(1000);
  expect(sent).toBe(10);
});

test("a transfer pauses before each piece while clients wait, but is never stopped", async () => {
  const clock = new SimulatedClock();
  let isBusy = true;
  const throttle = new Throttle(
    clock,
    () => 0,
    () => isBusy,
  );
  const send = async (): Promise<number> => {
    const startedAt = clock.elapsed();
    for (let piece = 0; piece < 10; piece++) await throttle.take(1);
    return clock.elapsed() - startedAt;
  };
  expect(await clock.until(send())).toBe(1000);
  isBusy = false;
  expect(await clock.until(send())).toBe(0);
});
