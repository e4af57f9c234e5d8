import { SHED_AT, ThreadWatch } from "../../../node/cli/threads/thread-watch.js";

const [TIMEOUT, PERIOD] = [60_000, 100];

/** Returns a function that lets some periods pass, and gives the last severity. */
function watched() {
  const watch = new ThreadWatch("it", TIMEOUT, PERIOD);
  const reading = { progress: 1, gcMillis: 0 };
  watch.observe({ ...reading }, PERIOD);
  return (periods: number, { progress = 0, gcMillis = 0, elapsed = PERIOD }): number => {
    let severity = 0;
    for (let i = 0; i < periods; i++) {
      reading.progress += progress;
      reading.gcMillis += gcMillis;
      ({ severity } = watch.observe({ ...reading }, elapsed));
    }
    return severity;
  };
}

test("a thread is hung once it has made no progress for the timeout, and well again as soon as it does", () => {
  const pass = watched();
  expect(pass(6000, { progress: 1 })).toBe(0);
  expect(pass(599, {})).toBeLessThan(1);
  expect(pass(1, {})).toBe(1);
  expect(pass(1, { progress: 1 })).toBe(0);
});

test("time in which the watcher did not run either hardly counts, even if it fell in a collection", () => {
  expect(watched()(1, { elapsed: 100 * TIMEOUT, gcMillis: 100 * TIMEOUT })).toBeLessThan(SHED_AT);
});

test("collecting garbage is a symptom only while it takes most of the time", () => {
  const pass = watched();
  expect(pass(6000, { progress: 1, gcMillis: 50 })).toBe(0);
  expect(pass(610, { progress: 1, gcMillis: 90 })).toBeGreaterThanOrEqual(1);
  expect(pass(620, { progress: 1, gcMillis: 10 })).toBe(0);
});
