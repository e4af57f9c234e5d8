import { systemClock } from "../../../../node/base/clock.js";
import { Deadline } from "../../../../node/search/deadline.js";
import { CancellationFlags } from "../../../../node/shards/search/cancellation-flags.js";

const flags = new CancellationFlags();

function check(flag: number): Promise<void> {
  return Promise.resolve(new Deadline(systemClock, Infinity, flags.table.subarray(flag, flag + 1)).check());
}

test("an abort stops its own task, and neither another nor the next to borrow its flag", async () => {
  const client = new AbortController();
  const cancelled = flags.lend(client.signal, async (flag) => {
    await check(flag);
    await flags.lend(undefined, (other) => (client.abort(), check(other)));
    await check(flag);
  });
  await expect(cancelled).rejects.toMatchObject({ type: "task_cancelled_exception" });
  await expect(flags.lend(client.signal, check)).rejects.toMatchObject({ type: "task_cancelled_exception" });
  await expect(flags.lend(new AbortController().signal, check)).resolves.toBeUndefined();
});

test("tasks beyond the table's size are refused until some end", async () => {
  let finish!: () => void;
  const gate = new Promise<void>((resolve) => (finish = resolve));
  const running = Array.from(flags.table, () => flags.lend(undefined, () => gate));
  await expect(flags.lend(undefined, check)).rejects.toMatchObject({ status: 429 });
  finish();
  await Promise.all(running);
  await expect(flags.lend(undefined, check)).resolves.toBeUndefined();
});
