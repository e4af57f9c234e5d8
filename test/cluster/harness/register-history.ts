/**
 * Checks the history of one document that clients change by compare-and-set.
 *
 * Each attempt reads the document, then writes a value that no other attempt writes, on condition that the version is
 * still the one it read. So the last value leads back through the attempts that took effect, in order, and there is
 * no search for an order to do. Reads may be stale, or show a write that is later lost: neither is a fault.
 */

export interface Observation {
  readonly value: number;
  readonly seqNo: number;
  readonly term: number;
}

export interface Attempt {
  readonly read: Observation;
  readonly value: number;
  /** When the write was sent, and when its answer or error came. */
  readonly startedAt: number;
  readonly endedAt: number;
  /** The version that was acknowledged. With `unknown`, the write may or may not take effect, and at any later time. */
  readonly outcome: Omit<Observation, "value"> | "conflict" | "unknown";
}

export interface RegisterHistory {
  readonly first: Observation;
  readonly attempts: readonly Attempt[];
  readonly last: Observation;
}

const versionOf = ({ seqNo, term }: Omit<Observation, "value">): string => `(term ${term}, seq_no ${seqNo})`;

function* ambiguousVersions({ first, attempts, last }: RegisterHistory): Generator<string> {
  const written = attempts.flatMap(({ value, outcome }) => (typeof outcome === "string" ? [] : { ...outcome, value }));
  const values = new Map<string, number>();
  for (const seen of [first, last, ...written, ...attempts.map((attempt) => attempt.read)]) {
    const other = values.get(versionOf(seen)) ?? seen.value;
    if (other !== seen.value) yield `${versionOf(seen)} names both value ${other} and value ${seen.value}`;
    values.set(versionOf(seen), seen.value);
  }
}

/** Follows the last value back to the first, and returns the version with which each value on the way took effect. */
function* survivors({ first, attempts, last }: RegisterHistory): Generator<string, Map<number, Observation>> {
  const writers = new Map(attempts.map((attempt) => [attempt.value, attempt]));
  const survived = new Map([[first.value, first]]);
  let current = last;
  while (current.value !== first.value) {
    const read = writers.get(current.value)?.read;
    if (!read || read.seqNo >= current.seqNo || read.term > current.term) {
      yield `value ${current.value} ${read ? "is not newer than the value it replaced" : "was never written"}`;
      return survived;
    }
    survived.set(current.value, current);
    current = read;
  }
  if (versionOf(current) !== versionOf(first)) yield `the first value came back as ${versionOf(current)}`;
  return survived;
}

/** What is wrong with the history; nothing if it is sound. */
export function* registerFaults(history: RegisterHistory): Generator<string> {
  yield* ambiguousVersions(history);
  const survived = yield* survivors(history);
  const byVersionRead = new Map<string, Attempt[]>();
  for (const attempt of history.attempts) {
    const version = versionOf(attempt.read);
    byVersionRead.set(version, [...(byVersionRead.get(version) ?? []), attempt]);
  }

  for (const attempt of history.attempts) {
    const { read, value, outcome, endedAt } = attempt;
    const effect = survived.get(value);
    if (outcome === "unknown") continue;
    if (outcome !== "conflict") {
      if (!effect) yield `value ${value} was acknowledged as ${versionOf(outcome)} and lost`;
      else if (versionOf(effect) !== versionOf(outcome))
        yield `value ${value} was applied again, as ${versionOf(effect)}`;
      continue;
    }
    if (effect) yield `value ${value} was refused and took effect`;
    const base = survived.get(read.value);
    const rivals = byVersionRead
      .get(versionOf(read))!
      .filter((other) => other !== attempt && other.startedAt <= endedAt);
    if (base && versionOf(base) === versionOf(read) && rivals.length === 0) {
      yield `value ${value} was refused though nothing else had tried to replace ${versionOf(read)}`;
    }
  }
}
