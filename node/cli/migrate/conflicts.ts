/** Compares what is to be moved with what the target already has. Nothing here changes it. */
import { isDeepStrictEqual } from "node:util";
import type { Cluster } from "./cluster.js";
import {
  isBuiltIn,
  isTemplate,
  labelOf,
  listDefinitions,
  settingsOf,
  withSettings,
  type Definition,
} from "./definitions.js";
import { flatSettings, listAliases, listIndices, listStreams, type Inventory, type SourceIndex } from "./inventory.js";
import type { IndexRecord, Journal } from "./journal.js";
import { ShardReader } from "./shard-reader.js";

export interface Comparison {
  /** The labels of what the target has, not from this migration, under a name that the source uses. */
  readonly conflicts: ReadonlySet<string>;
  /** Those of indices that the source has changed since they were compared. Clients may be writing to the copy by now. */
  readonly outdated: ReadonlySet<string>;
  /** The labels of what is in place already: put by an earlier run, or the same on both sides. */
  readonly settled: ReadonlySet<string>;
  /** By alias in `conflicts`, the target's own indices that have it. */
  readonly aliasHolders: ReadonlyMap<string, readonly string[]>;
}

function isSame(a: Definition, b: Definition): boolean {
  const plain = (each: Definition): unknown => (isTemplate(each) ? withSettings(each, settingsOf(each)) : each).body;
  return isDeepStrictEqual(plain(a), plain(b));
}

async function isOurs(target: Cluster, journal: Journal, { name, uuid }: SourceIndex): Promise<boolean> {
  const record = journal.indices.get(name);
  if (record?.sourceUuid !== uuid) return false;
  if (record.targetUuid === undefined) return (await target.count(name)) === 0;
  return (await flatSettings(target, name))["index.uuid"] === record.targetUuid;
}

async function hasChanged(source: Cluster, index: SourceIndex, record: IndexRecord | undefined): Promise<boolean> {
  if (record?.verifiedDocuments === undefined || record.sourceUuid !== index.uuid) return false;
  if ((await source.count(index.name)) !== record.verifiedDocuments) return true;
  for (const [shard, seqNo] of record.copiedUpTo.entries()) {
    if ((await new ShardReader(source, index, shard).read(seqNo, 1)).length > 0) return true;
  }
  return false;
}

export async function compareWithTarget(
  source: Cluster,
  target: Cluster,
  inventory: Inventory,
  journal: Journal,
): Promise<Comparison> {
  const outdated = new Set<string>();
  const [conflicts, settled] = [new Set<string>(), new Set<string>()];
  const present = new Map((await listDefinitions(target)).map((each) => [labelOf(each), each]));
  for (const definition of inventory.definitions) {
    const label = labelOf(definition);
    const theirs = present.get(label);
    if (!theirs) continue;
    const isFine = journal.definitions.has(label) || isBuiltIn(definition) || isSame(definition, theirs);
    (isFine ? settled : conflicts).add(label);
  }

  const [indices, aliases] = [await listIndices(target), await listAliases(target)];
  for (const index of inventory.indices) {
    const record = journal.indices.get(index.name);
    const label = `index [${index.name}]`;
    if (await hasChanged(source, index, record)) {
      outdated.add(label);
      if (indices.has(index.name)) conflicts.add(label);
    } else if (indices.has(index.name)) ((await isOurs(target, journal, index)) ? settled : conflicts).add(label);
    // What was finished may since have been deleted on purpose, as by its policy.
    else if (record?.isFinished && record.sourceUuid === index.uuid) settled.add(label);
  }
  const streams = new Map((await listStreams(target, aliases)).map((stream) => [stream.name, stream]));
  for (const stream of inventory.streams.filter(({ name }) => streams.has(name))) {
    const label = `data stream [${stream.name}]`;
    const members = stream.indices.map((name) => `index [${name}]`);
    if (journal.definitions.has(label) && members.every((member) => settled.has(member))) settled.add(label);
    else {
      conflicts.add(label);
      for (const member of members) if (settled.delete(member)) conflicts.add(member);
    }
  }

  const moving = [...inventory.indices, ...inventory.streams];
  const movingNames = new Set(moving.map(({ name }) => name));
  const wanted = new Set(moving.flatMap((each) => Object.keys(each.aliases)));
  const aliasHolders = new Map<string, string[]>();
  for (const [holder, held] of aliases) {
    if (movingNames.has(holder) || journal.indices.has(holder) || journal.definitions.has(`data stream [${holder}]`))
      continue;
    for (const alias of Object.keys(held).filter(
      (name) => wanted.has(name) && !journal.definitions.has(`alias [${name}]`),
    )) {
      conflicts.add(`alias [${alias}]`);
      aliasHolders.set(alias, [...(aliasHolders.get(alias) ?? []), holder]);
    }
  }
  return { conflicts, outdated, settled, aliasHolders };
}
