import type { Operation, RequestId, WriteResult, WriteSuccess } from "./operation.js";

const MAX_SESSIONS = 1024;
const MAX_REQUESTS_PER_SESSION = 16_384;
/** In runs, for all sessions together. */
const MAX_WEIGHT = 100_000;
const SKIPPED_CHARS_PER_RUN = 64;

/** Results that differ only in their rising sequence numbers, as those of a bulk of new documents do. */
type Run = [result: WriteSuccess["result"], version: number, primaryTerm: number, firstSeqNo: number, count: number];
/** A string is an operation's `skipped`. Null stands for results that had to make room. */
type Results = (Run | string)[] | null;

interface Session {
  settledBelow: number;
  highest: number;
  readonly requests: Map<number, Results>;
}

export interface SavedRequests {
  readonly forgottenBelow: number;
  readonly sessions: readonly (readonly [
    name: string,
    settledBelow: number,
    highest: number,
    requests: readonly (readonly [number, Results])[],
  ])[];
}

export function encodeSkipped(results: readonly WriteResult[]): string {
  return JSON.stringify(results, (key, value: unknown) => (key === "source" || key === "stack" ? undefined : value));
}

/**
 * The results of the batches that their senders may still retry. It follows from the log alone, so every copy has the
 * same one. Senders say what they have settled, which keeps it about as small as what they have in flight.
 */
export class RequestTable {
  /** The one that wrote last comes last. */
  readonly #sessions = new Map<string, Session>();
  /** Above every number of the sessions that had to make room. */
  #forgottenBelow: number;
  #weight = 0;
  /** The batch that is being recorded, which spares its operations a look-up each. */
  #current: { readonly id: RequestId; readonly results: Results } | undefined;

  constructor({ forgottenBelow, sessions }: SavedRequests = { forgottenBelow: 0, sessions: [] }) {
    this.#forgottenBelow = forgottenBelow;
    for (const [name, settledBelow, highest, requests] of structuredClone(sessions)) {
      this.#sessions.set(name, { settledBelow, highest, requests: new Map(requests) });
      for (const [, results] of requests) this.#weight += weightOf(results);
    }
  }

  /** The results of the batch's requests up to the last that was applied. Nothing if the table cannot tell. */
  recall({ session: name, number, retries = 0 }: RequestId): WriteResult[] | undefined {
    const session = this.#sessions.get(name);
    const results = session?.requests.get(number);
    if (results !== undefined) return results?.flatMap(expand);
    return number < (session?.settledBelow ?? 0) || (retries > 0 && number < this.#forgottenBelow) ? undefined : [];
  }

  record(id: RequestId, { kind, replaces, version, primaryTerm, seqNo, skipped }: Operation): void {
    if (this.#current?.id !== id) this.#current = { id, results: this.#open(id) };
    const { results } = this.#current;
    if (!results) return;
    if (skipped !== undefined) this.#append(results, skipped);
    const result = kind === "delete" ? (replaces ? "deleted" : "not_found") : replaces ? "updated" : "created";
    const last = results.at(-1);
    const isAlike = typeof last === "object" && last[0] === result && last[1] === version && last[2] === primaryTerm;
    if (isAlike && last[3] + last[4] === seqNo) last[4]++;
    else this.#append(results, [result, version, primaryTerm, seqNo, 1]);
    if (this.#weight > MAX_WEIGHT) this.#makeRoom();
  }

  save(): SavedRequests {
    const sessions = [...this.#sessions].map(
      ([name, { settledBelow, highest, requests }]) => [name, settledBelow, highest, [...requests]] as const,
    );
    return { forgottenBelow: this.#forgottenBelow, sessions: structuredClone(sessions) };
  }

  #open({ session: name, number, settledBelow }: RequestId): Results {
    const session = this.#sessions.get(name) ?? { settledBelow: 0, highest: 0, requests: new Map<number, Results>() };
    this.#sessions.delete(name);
    this.#sessions.set(name, session);
    if (this.#sessions.size > MAX_SESSIONS) this.#forgetOldestSession();
    const { requests } = session;
    session.highest = Math.max(session.highest, number);
    if (settledBelow > session.settledBelow) {
      session.settledBelow = settledBelow;
      for (const earlier of requests.keys()) if (earlier < settledBelow) this.#remove(session, earlier);
    }
    if (!requests.has(number)) requests.set(number, []);
    const results = requests.get(number) ?? null;
    if (requests.size > MAX_REQUESTS_PER_SESSION) {
      const [oldest] = requests.keys();
      session.settledBelow = Math.max(session.settledBelow, oldest + 1);
      this.#remove(session, oldest);
    }
    return results;
  }

  #append(results: (Run | string)[], part: Run | string): void {
    results.push(part);
    this.#weight += weightOfPart(part);
  }

  #remove({ requests }: Session, number: number): void {
    this.#weight -= weightOf(requests.get(number)!);
    requests.delete(number);
  }

  #forgetOldestSession(): void {
    const [[name, session]] = this.#sessions;
    for (const number of session.requests.keys()) this.#remove(session, number);
    this.#forgottenBelow = Math.max(this.#forgottenBelow, session.highest + 1);
    this.#sessions.delete(name);
  }

  #makeRoom(): void {
    this.#current = undefined;
    for (const { requests } of this.#sessions.values()) {
      for (const [number, results] of requests) {
        if (this.#weight <= MAX_WEIGHT / 2) return;
        this.#weight -= weightOf(results);
        requests.set(number, null);
      }
    }
  }
}

function weightOfPart(part: Run | string): number {
  return typeof part === "string" ? Math.ceil(part.length / SKIPPED_CHARS_PER_RUN) : 1;
}

function weightOf(results: Results): number {
  return results?.reduce((sum, part) => sum + weightOfPart(part), 0) ?? 0;
}

function expand(part: Run | string): WriteResult[] {
  if (typeof part === "string") return JSON.parse(part) as WriteResult[];
  const [result, version, primaryTerm, firstSeqNo, length] = part;
  return Array.from({ length }, (_, i) => ({ result, version, primaryTerm, seqNo: firstSeqNo + i }));
}
