import { registerFaults, type Attempt, type Observation } from "../../cluster/harness/register-history.js";
import { Random } from "../../support/random.js";

const at = (value: number, seqNo: number, term = 1): Observation => ({ value, seqNo, term });
const first = at(0, 0);

function attempt(read: Observation, value: number, outcome: Attempt["outcome"], startedAt = 0): Attempt {
  return { read, value, outcome, startedAt, endedAt: startedAt + 1 };
}
const won = (read: Observation, written: Observation, startedAt = 0) =>
  attempt(read, written.value, written, startedAt);
const faults = (attempts: Attempt[], last: Observation) => [...registerFaults({ first, attempts, last })];

test.each<[string, Attempt[], Observation]>([
  ["no attempt", [], first],
  ["a race with one winner", [won(first, at(1, 1)), attempt(first, 2, "conflict")], at(1, 1)],
  ["a conflict after a stale read", [won(first, at(1, 1)), attempt(first, 2, "conflict", 9)], at(1, 1)],
  ["an unknown outcome that took effect", [attempt(first, 1, "unknown"), won(at(1, 1), at(2, 2))], at(2, 2)],
  ["an unknown outcome that did not", [attempt(first, 1, "unknown"), won(first, at(2, 1, 2))], at(2, 1, 2)],
  [
    "a read of a write that was then lost",
    [attempt(first, 1, "unknown"), attempt(at(1, 1), 2, "conflict"), won(first, at(3, 1, 2))],
    at(3, 1, 2),
  ],
  [
    "a read of a write that was lost and then retried in a new term",
    [won(first, at(1, 1, 2)), attempt(at(1, 1), 2, "conflict")],
    at(1, 1, 2),
  ],
])("accepts %s", (_, attempts, last) => {
  expect(faults(attempts, last)).toEqual([]);
});

test.each<[string, Attempt[], Observation, RegExp]>([
  ["a lost write", [won(first, at(1, 1))], first, /value 1 was acknowledged .* and lost/],
  ["two winners of one race", [won(first, at(1, 1)), won(first, at(2, 2))], at(2, 2), /value 1 .* lost/],
  ["a write applied twice", [won(first, at(1, 1))], at(1, 2), /value 1 was applied again/],
  ["a refused write that took effect", [attempt(first, 1, "conflict")], at(1, 1), /refused and took effect/],
  ["a value from nowhere", [], at(7, 1), /value 7 was never written/],
  ["a version that falls", [won(first, at(1, 5)), won(at(1, 5), at(2, 3))], at(2, 3), /not newer/],
  ["a term that falls", [won(first, at(1, 1, 2)), won(at(1, 1, 2), at(2, 2))], at(2, 2), /not newer/],
  ["the first value under a new version", [], at(0, 4), /first value came back/],
  ["a conflict with nobody", [attempt(first, 1, "conflict")], first, /nothing else had tried/],
  ["a conflict with the future", [attempt(first, 1, "conflict"), won(first, at(2, 1), 9)], at(2, 1), /nothing else/],
  [
    "a version used again for another value",
    [attempt(first, 1, "unknown"), won(first, at(2, 1)), won(at(1, 1), at(3, 2))],
    at(3, 2),
    /names both value 2 and value 1/,
  ],
])("rejects %s", (_, attempts, last, fault) => {
  expect(faults(attempts, last)).toContainEqual(expect.stringMatching(fault));
});

/** Clients with stale reads and lost answers, against a register that ignores the condition at this rate. */
function simulate(random: Random, carelessness: number): string[] {
  const versions = [first];
  const attempts: Attempt[] = [];
  for (let value = 1; value <= 200; value++) {
    const read = random.pick(versions.slice(-2));
    const arrives = random.chance(0.9);
    const applies = arrives && (read === versions.at(-1) || random.chance(carelessness));
    if (applies) versions.push(at(value, value));
    const answer = applies ? at(value, value) : "conflict";
    attempts.push(attempt(read, value, arrives && random.chance(0.8) ? answer : "unknown", value));
  }
  return faults(attempts, versions.at(-1)!);
}

test("tells a sound register from a careless one", () => {
  for (let seed = 0; seed < 50; seed++) {
    expect(simulate(new Random(seed), 0)).toEqual([]);
    expect(simulate(new Random(seed), 0.2)).not.toEqual([]);
  }
});
