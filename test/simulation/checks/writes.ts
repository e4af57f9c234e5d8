import type { JsonObject } from "../../../node/base/json.js";

/** The name of an operation. */
export interface Position {
  readonly primaryTerm: number;
  readonly seqNo: number;
}

export function nameOf({ primaryTerm, seqNo }: Position): string {
  return `${primaryTerm}:${seqNo}`;
}

export type Outcome =
  | ({ readonly kind: "acknowledged"; readonly result: string; readonly version: number } & Position)
  | { readonly kind: "refused"; readonly reason: "conflict" | "missing" | "malformed" };

/** One write as its client saw it. Times are the scheduler's steps. */
export interface ClientWrite {
  /** Unique in a run. It is the field `write` of whatever the write stores. */
  readonly number: number;
  readonly indexUuid: string;
  /** `touch` is an update that changes nothing. */
  readonly kind: "index" | "create" | "update" | "upsert" | "touch" | "delete";
  /** A generated one is known only from the answer. */
  id: string | undefined;
  readonly fields: JsonObject;
  /** Makes it a compare-and-set. */
  readonly expected: Position | undefined;
  readonly sentAt: number;
  answeredAt: number;
  /** Nothing while, or if, the client cannot know. */
  outcome: Outcome | undefined;
}

export function describeWrite({ number, kind, id, expected, outcome }: ClientWrite): string {
  const condition = expected ? ` if ${nameOf(expected)}` : "";
  const result = outcome?.kind === "acknowledged" ? `${outcome.result} ${nameOf(outcome)}` : outcome?.reason;
  return `write ${number} (${kind} ${id ?? "(generated)"}${condition}: ${result ?? "unknown"})`;
}
