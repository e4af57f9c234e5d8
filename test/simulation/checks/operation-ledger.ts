import type { Operation } from "../../../node/engine/operation.js";
import type { ShardStorage } from "../../../node/engine/shard-storage.js";
import { termAt } from "../../../node/engine/terms.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import type { World } from "../world/world.js";
import type { CommittedStates } from "./committed-states.js";
import { readDurableCopy } from "./durable-copy.js";
import type { LoggedOperation } from "./history.js";
import { nameOf, type Position } from "./writes.js";

const SHARD_DIRECTORY = /\/indices\/([^/]+\/\d+)/;

type Entry = LoggedOperation & { readonly previous: Entry | undefined };

/** Which promise made an operation permanent. */
export type Rule =
  "an acknowledged write is synced on every in-sync copy" | "the global checkpoint is synced on every in-sync copy";

/** Every operation that any primary has numbered, and the watch on those that must never be lost. */
export class OperationLedger {
  /** The simulator has damaged its files, so it may lack what it had. */
  damagedNode: SimulatedNode | undefined;
  /** By shard and name. */
  readonly #operations = new Map<string, Entry>();
  /** By shard: the last permanent operation. A copy that has it has all before it. */
  readonly #permanent = new Map<string, Position & { readonly rule: Rule }>();
  readonly #numbers = new Set<string>();
  readonly #changedShards = new Set<string>();
  readonly #checkpoints = new WeakMap<ShardStorage, number>();

  constructor(
    private readonly world: World,
    private readonly states: CommittedStates,
    private readonly nodes: readonly SimulatedNode[],
  ) {
    states.listeners.add(() => {
      for (const key of states.shards.keys()) this.#changedShards.add(key);
    });
  }

  numbered(node: SimulatedNode, storage: ShardStorage, operation: Operation): void {
    const key = shardKeyOf(storage.directory)!;
    const { id, version, seqNo, primaryTerm } = operation;
    const source = operation.kind === "index" ? Buffer.from(operation.source).toString() : undefined;
    const name = `${this.states.shards.get(key)?.name ?? key} ${nameOf(operation)}`;
    this.world.trace.note(node.name, "numbers", () => `${name} ${id} ${source ?? "deleted"}`);
    if (this.find(key, operation))
      this.world.violate("a term and a number name one operation", `${node.name} used ${name} again`);
    if (this.states.primaryNodeOf(key, primaryTerm) !== node.id) {
      this.world.violate("each term has one primary", `${node.name} numbered ${name} in a term that is not its own`);
    }
    if (primaryTerm < (this.states.shards.get(key)?.term ?? 0))
      this.world.trace.reach("a deposed primary numbers an operation");
    if (this.#numbers.has(`${key} ${seqNo}`)) this.world.trace.reach("two terms use one sequence number");
    this.#numbers.add(`${key} ${seqNo}`);
    const previous = this.#operations.get(`${key} ${termAt(storage.terms, seqNo - 1)}:${seqNo - 1}`);
    if (seqNo > 0 && !previous) this.world.violate("a log has no gaps", `${name} follows no operation`);
    this.#operations.set(`${key} ${nameOf(operation)}`, { id, version, seqNo, primaryTerm, source, previous });
  }

  find(key: string, position: Position): LoggedOperation | undefined {
    return this.#operations.get(`${key} ${nameOf(position)}`);
  }

  /** Whether any primary has deleted the document with this sequence number or a later one. */
  hasDelete(key: string, id: string, fromSeqNo: number): boolean {
    return [...this.#operations].some(
      ([name, entry]) =>
        name.startsWith(`${key} `) && entry.id === id && entry.source === undefined && entry.seqNo >= fromSeqNo,
    );
  }

  /** The operations of a copy, oldest first. */
  historyOf(key: string, { terms, maxSeqNo }: Pick<ShardStorage, "terms" | "maxSeqNo">): LoggedOperation[] {
    const history: LoggedOperation[] = [];
    const last = this.#operations.get(`${key} ${termAt(terms, maxSeqNo)}:${maxSeqNo}`);
    for (let entry = last; entry; entry = entry.previous) history.push(entry);
    return history.reverse();
  }

  /** From now on, every copy that is or becomes in sync must have this operation on disk. */
  makePermanent(key: string, { primaryTerm, seqNo }: Position, rule: Rule): void {
    const position = { primaryTerm, seqNo, rule };
    this.#checkCopies(key, position);
    if (seqNo > (this.#permanent.get(key)?.seqNo ?? -1)) this.#permanent.set(key, position);
  }

  /** Appending and syncing only add. What can take operations away shows in a directory. */
  diskChanged(operation: string, path: string): void {
    if (operation !== "syncDirectory" && operation !== "remove") return;
    const key = shardKeyOf(path);
    for (const changed of key ? [key] : this.states.shards.keys()) this.#changedShards.add(changed);
  }

  afterStep(): void {
    for (const node of this.nodes) {
      for (const { writer } of node.copies.values()) if (!writer.isStopped) this.#checkCheckpoint(node, writer.storage);
    }
    if (this.#changedShards.size === 0) return;
    for (const key of this.#changedShards) {
      const position = this.#permanent.get(key);
      if (position) this.#checkCopies(key, position);
    }
    this.#changedShards.clear();
  }

  #checkCheckpoint(node: SimulatedNode, storage: ShardStorage): void {
    const seqNo = storage.globalCheckpoint;
    const before = this.#checkpoints.get(storage) ?? -1;
    if (seqNo === before) return;
    this.#checkpoints.set(storage, seqNo);
    if (seqNo < before)
      return this.world.violate("the global checkpoint never falls", `${storage.directory}: ${before} to ${seqNo}`);
    const position = { primaryTerm: termAt(storage.terms, seqNo)!, seqNo };
    this.world.trace.message(node.name, "global checkpoint", () => `${storage.directory} ${nameOf(position)}`);
    this.makePermanent(
      shardKeyOf(storage.directory)!,
      position,
      "the global checkpoint is synced on every in-sync copy",
    );
  }

  #checkCopies(key: string, position: Position & { readonly rule: Rule }): void {
    const shard = this.states.shards.get(key);
    for (const { nodeId } of shard?.inSync ?? []) {
      // A volume that was replaced took its node's id with it.
      const node = this.nodes.find(({ id }) => id === nodeId);
      if (!node || node === this.damagedNode) continue;
      const { terms, maxSeqNo, problem } = readDurableCopy(node.disk, `${node.dataPath}/indices/${key}`);
      if (maxSeqNo >= position.seqNo && termAt(terms, position.seqNo) === position.primaryTerm) continue;
      const found = problem ?? `up to ${maxSeqNo} in the terms ${JSON.stringify(terms)}`;
      this.world.violate(position.rule, `${node.name} lacks ${shard!.name} ${nameOf(position)}: it has ${found}`);
    }
  }
}

export function shardKeyOf(path: string): string | undefined {
  return SHARD_DIRECTORY.exec(path)?.[1];
}
