import { setImmediate as tick } from "node:timers/promises";
import { forEachLimited } from "../../../../node/coordinator/search/for-each-limited.js";

test("every item runs, and no more than the limit at once", async () => {
  const done: string[] = [];
  let running = 0;
  let peak = 0;
  await forEachLimited([..."abcdefg"], 3, async (item, index) => {
    peak = Math.max(peak, ++running);
    await tick();
    running--;
    done[index] = item;
  });
  expect([done.join(""), peak]).toEqual(["abcdefg", 3]);
});

test("a failure starts nothing more, and waits for what is running", async () => {
  const done: number[] = [];
  const all = forEachLimited([0, 1, 2, 3], 2, async (item) => {
    if (item === 1) throw new Error("one");
    await tick();
    done.push(item);
  });
  await expect(all).rejects.toThrow("one");
  expect(done).toEqual([0]);
});
