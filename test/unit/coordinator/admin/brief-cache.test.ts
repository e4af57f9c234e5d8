import { BriefCache } from "../../../../node/coordinator/admin/brief-cache.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

test("a measurement is shared while it runs and for a second after it has ended", async () => {
  const clock = new SimulatedClock();
  let count = 0;
  const cache = new BriefCache(clock, () => new Promise((resolve) => clock.after(5000, () => resolve(++count))));
  const first = cache.get();
  await clock.advance(3000);
  expect(await clock.until(Promise.all([first, cache.get()]))).toEqual([1, 1]);
  await clock.advance(999);
  expect(await clock.until(cache.get())).toBe(1);
  await clock.advance(1);
  expect(await clock.until(cache.get())).toBe(2);
});

test("neither a failure nor a measurement from before clear is kept", async () => {
  let count = 0;
  const cache = new BriefCache(new SimulatedClock(), () => {
    if (++count === 1) throw new Error("broken");
    return count;
  });
  await expect(cache.get()).rejects.toThrow("broken");
  const running = cache.get();
  cache.clear();
  expect(await running).toBe(2);
  expect(await cache.get()).toBe(3);
});
