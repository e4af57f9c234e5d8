import { setImmediate as nextTurn } from "node:timers/promises";
import { BusyPoll } from "../../../node/cli/threads/busy-poll.js";

function setUp() {
  const time = { millis: 1 };
  const poll = new BusyPoll({ elapsed: () => time.millis, soon: (job) => void setImmediate(job) });
  const [reader, writer] = [poll.watcher(1, true), poll.watcher(2, false)];
  const read = (count: number, pauseMillis: number) => {
    for (let i = 0; i < count; i++) {
      time.millis += pauseMillis;
      reader.onCall();
      reader.onAnswer();
    }
  };
  const isOn = async () => (await nextTurn(), new Int32Array(poll.shared)[0] === 1);
  return { time, reader, writer, read, isOn };
}

test("threads poll while reads follow each other closely, and stop when those do", async () => {
  const { time, read, isOn } = setUp();
  read(10, 5);
  expect(await isOn()).toBe(false);
  read(10, 0.1);
  expect(await isOn()).toBe(true);
  time.millis += 1;
  expect(await isOn()).toBe(false);
});

test.each(["reader", "writer"] as const)("they do not poll while a %s has other work", async (other) => {
  const parts = setUp();
  parts.read(10, 0.1);
  parts[other].onCall();
  parts.read(10, 0.1);
  expect(await parts.isOn()).toBe(false);
});
