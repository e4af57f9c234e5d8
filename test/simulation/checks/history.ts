/** Judges what the clients of one shard were told against the operations that survived, which have one order. */
import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../../node/base/json.js";
import type { World } from "../world/world.js";
import { describeWrite, nameOf, type ClientWrite, type Position } from "./writes.js";

export interface LoggedOperation extends Position {
  readonly id: string;
  readonly version: number;
  /** Nothing for a delete. */
  readonly source: string | undefined;
}

interface Step {
  readonly operation: LoggedOperation;
  /** The live document that it found. */
  readonly before: LoggedOperation | undefined;
  /** Nothing for a delete that was never answered. */
  readonly write: ClientWrite | undefined;
}

/** `operations` holds every sequence number from 0. Returns the documents that they leave, by id. */
export function checkHistory(
  world: World,
  operations: readonly LoggedOperation[],
  writes: readonly ClientWrite[],
): Map<string, LoggedOperation> {
  const live = new Map<string, LoggedOperation>();
  const steps = operations.map((operation): Step => {
    const before = live.get(operation.id);
    if (operation.source === undefined) live.delete(operation.id);
    else live.set(operation.id, operation);
    return { operation, before, write: authorOf(operation, writes) };
  });
  checkAppliedOnce(world, steps, writes);
  for (const step of steps) {
    const problem = step.write && problemOf(step, step.write);
    if (problem)
      world.violate("history is valid", `${describeWrite(step.write!)} at ${nameOf(step.operation)}: ${problem}`);
  }
  for (const write of writes) checkAnswer(world, steps, write);
  return live;
}

function authorOf(operation: LoggedOperation, writes: readonly ClientWrite[]): ClientWrite | undefined {
  if (operation.source !== undefined) {
    const number = parse(operation.source).write;
    return writes.find((write) => write.number === number);
  }
  return writes.find(
    ({ kind, outcome }) =>
      kind === "delete" && outcome?.kind === "acknowledged" && nameOf(outcome) === nameOf(operation),
  );
}

function checkAppliedOnce(world: World, steps: readonly Step[], writes: readonly ClientWrite[]): void {
  const applied = new Set<ClientWrite>();
  const unanswered = writes.filter(({ kind, outcome }) => kind === "delete" && !outcome);
  for (const { operation, write } of steps) {
    const author =
      write ?? unanswered.find((other) => !applied.has(other) && other.id === operation.id && !operation.source);
    if (!author)
      world.violate("a write applies once", `no write is left to explain ${nameOf(operation)} of ${operation.id}`);
    else if (applied.has(author))
      world.violate("a write applies once", `${describeWrite(author)} again at ${nameOf(operation)}`);
    else applied.add(author);
  }
}

function problemOf({ operation, before }: Step, write: ClientWrite): string | undefined {
  if (write.outcome?.kind === "refused") return "it was refused, yet applied";
  if (write.id !== undefined && write.id !== operation.id) return `it wrote ${operation.id}`;
  const refusal = refusalOf(write, before);
  if (refusal) return `it was due a refusal (${refusal}), as the document was ${before ? nameOf(before) : "absent"}`;
  if (before && operation.version !== before.version + 1)
    return `version ${operation.version} follows ${before.version}`;
  if (operation.source === undefined) return undefined;
  const base = before && (write.kind === "update" || write.kind === "upsert") ? parse(before.source!) : {};
  const trail = { ...(base.trail as JsonObject), ...(write.fields.trail as JsonObject) };
  return isDeepStrictEqual(parse(operation.source), { ...base, ...write.fields, trail })
    ? undefined
    : `it stored ${operation.source}`;
}

function refusalOf({ kind, expected }: ClientWrite, live: LoggedOperation | undefined): string | undefined {
  if (!live && (kind === "update" || kind === "touch")) return "missing";
  if (live && kind === "create") return "conflict";
  return expected && (!live || nameOf(live) !== nameOf(expected)) ? "conflict" : undefined;
}

function checkAnswer(world: World, steps: readonly Step[], write: ClientWrite): void {
  const { outcome } = write;
  if (!outcome || (outcome.kind === "refused" && outcome.reason === "malformed")) return;
  if (outcome.kind === "refused" || outcome.result === "noop") {
    const explains = (live: LoggedOperation | undefined): boolean =>
      outcome.kind === "refused"
        ? refusalOf(write, live) === outcome.reason
        : !!live && nameOf(live) === nameOf(outcome);
    if (!statesDuring(steps, write).some(explains)) {
      world.violate("history is valid", `${describeWrite(write)} fits no state that the document had at the time`);
    }
    return;
  }
  const step = steps.at(outcome.seqNo);
  if (step?.write !== write || nameOf(step.operation) !== nameOf(outcome)) {
    return world.violate("no acknowledged write is lost", `${describeWrite(write)} is not in the final history`);
  }
  const [absent, present] = write.kind === "delete" ? ["not_found", "deleted"] : ["created", "updated"];
  if (outcome.result !== (step.before ? present : absent) || outcome.version !== step.operation.version) {
    world.violate("history is valid", `${describeWrite(write)} was answered with version ${outcome.version}`);
  }
}

/** What the write's document may have been between its sending and its answer. */
function statesDuring(
  steps: readonly Step[],
  { id, sentAt, answeredAt }: ClientWrite,
): (LoggedOperation | undefined)[] {
  const first = steps.findLastIndex(({ write }) => write?.outcome && write.answeredAt < sentAt);
  let states: (LoggedOperation | undefined)[] = [undefined];
  for (const { operation, write } of steps) {
    if (write && write.sentAt > answeredAt) break;
    if (operation.id !== id) continue;
    if (operation.seqNo <= first) states = [];
    states.push(operation.source === undefined ? undefined : operation);
  }
  return states;
}

function parse(source: string): JsonObject {
  return JSON.parse(source) as JsonObject;
}
