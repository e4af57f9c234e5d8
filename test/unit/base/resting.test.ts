import { Awake, startResting, type Sleeper } from "../../../node/base/resting.js";

test("what has gone unused rests, but for the last used and those that cannot", () => {
  const pass = startResting();
  const awake = new Awake(2, 2);
  const asked: string[] = [];
  const [a, busy, c, d] = ["a", "busy", "c", "d"].map((name): Sleeper => ({
    rest: () => asked.push(name) > 0 && name !== "busy",
  }));
  for (const sleeper of [a, busy, c, d]) awake.use(sleeper);
  pass();
  awake.use(a);
  pass();
  expect(asked).toEqual([]);
  pass();
  expect(asked.splice(0)).toEqual(["busy", "c"]);
  awake.forget(busy);
  pass();
  expect(asked).toEqual([]);
});
