/** The steps that change the target, each of which can be run again after an interruption. */
import type { JsonObject } from "../../base/json.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { count } from "../client/count.js";
import type { Progress } from "../client/progress.js";
import { refusalOf } from "../client/refusals.js";
import { path, type Cluster } from "./cluster.js";
import type { Comparison } from "./conflicts.js";
import { copyShard } from "./copy-shard.js";
import { isTemplate, KINDS, labelOf, objectOf, type Definition } from "./definitions.js";
import { settingsAtTheEnd, settingsWhileCopying } from "./index-settings.js";
import { flatSettings, type Inventory, type SourceIndex, type Stream } from "./inventory.js";
import type { IndexRecord, Journal } from "./journal.js";
import { gaplessSeqNos, ShardReader } from "./shard-reader.js";
import { verifyIndex } from "./verify.js";

export interface MigrationParts {
  readonly source: Cluster;
  readonly target: Cluster;
  readonly journal: Journal;
  readonly progress: Progress;
  /** Whatever is in here and among the comparison's conflicts is replaced. */
  readonly inventory: Inventory;
  readonly comparison: Comparison;
  readonly shardsAtOnce: number;
  /** The source still takes writes, so all that follows the documents is left to a later run. */
  readonly isLive: boolean;
}

const SHOWN_PER_INDEX = 20;
const NOTE_MILLIS = 30_000;

export class Migration {
  #problems = 0;
  /** By index. */
  readonly #refused = new Map<string, number>();
  /** By index and shard. It may be ahead of the journal. */
  readonly #readUpTo = new Map<string, number[]>();

  constructor(private readonly parts: MigrationParts) {}

  /** Returns how many things went wrong. Templates come after the indices, which they would otherwise add to. */
  async run(): Promise<number> {
    const { definitions, indices, streams } = this.parts.inventory;
    for (const definition of definitions) if (!isTemplate(definition)) await this.#put(definition);
    for (const stream of streams) await this.#clearStream(stream);
    const created = [];
    for (const index of indices) if (await this.#create(index)) created.push(index);
    const unverified = created.filter((index) => !this.#isVerified(index));
    await this.#copy(unverified);
    for (const [name, refused] of this.#refused)
      this.#complain(`index [${name}]`, `the target refused ${count(refused, "document")}`);
    if (this.parts.isLive) return this.#problems;
    for (const index of unverified) await this.#verify(index);
    for (const definition of definitions) if (isTemplate(definition)) await this.#put(definition);

    const ready = new Set(created.filter((index) => this.#isVerified(index)).map(({ name }) => name));
    for (const stream of streams) {
      if (stream.indices.every((name) => ready.has(name)) && (await this.#assemble(stream))) continue;
      for (const name of stream.indices) ready.delete(name);
    }
    for (const index of created) if (ready.has(index.name)) await this.#finish(index);
    return this.#problems;
  }

  #record({ name }: SourceIndex): IndexRecord {
    return this.parts.journal.indices.get(name)!;
  }

  #isVerified(index: SourceIndex): boolean {
    return this.#record(index).verifiedDocuments !== undefined;
  }

  #complain(label: string, problem: string): void {
    this.#problems++;
    this.parts.progress.say(`${label}: ${problem}`);
  }

  /** Returns whether the target accepted it. */
  async #change(label: string, method: string, url: string, body?: JsonObject): Promise<boolean> {
    const refusal = refusalOf(await this.parts.target.send(method, url, body));
    if (refusal !== undefined) this.#complain(label, refusal);
    return refusal === undefined;
  }

  #claim(label: string): void {
    this.parts.journal.definitions.add(label);
    this.parts.journal.save();
  }

  async #put(definition: Definition): Promise<void> {
    const { settled, conflicts } = this.parts.comparison;
    const label = labelOf(definition);
    if (settled.has(label)) return;
    // One that is being replaced is ours only once it has been.
    if (!conflicts.has(label)) this.#claim(label);
    if (await this.#change(label, "PUT", KINDS[definition.kind].base + path`${definition.name}`, definition.body))
      this.#claim(label);
  }

  async #clearStream({ name }: Stream): Promise<void> {
    if (this.parts.comparison.conflicts.has(`data stream [${name}]`))
      await this.parts.target.bytes("DELETE", path`/_data_stream/${name}`);
  }

  /** Returns whether the target now has an index of this migration's under that name. */
  async #create(index: SourceIndex): Promise<boolean> {
    const { target, journal, comparison } = this.parts;
    const { name, uuid, shards, settings, mappings } = index;
    const label = `index [${name}]`;
    const isSettled = comparison.settled.has(label);
    if (isSettled && this.#record(index).targetUuid !== undefined) return true;
    const isInTheWay = isSettled || comparison.conflicts.has(label);
    if (isInTheWay && !(await this.#change(label, "DELETE", path`/${name}?ignore_unavailable=true`))) return false;
    const record: IndexRecord = { sourceUuid: uuid, copiedUpTo: Array<number>(shards).fill(-1) };
    journal.indices.set(name, record);
    journal.save();
    const isCreated = await this.#change(label, "PUT", path`/${name}`, {
      settings: settingsWhileCopying(settings),
      mappings,
    });
    if (isCreated) record.targetUuid = (await flatSettings(target, name))["index.uuid"] as string;
    else journal.indices.delete(name);
    journal.save();
    return isCreated;
  }

  async #copy(indices: readonly SourceIndex[]): Promise<void> {
    const { source, target, journal, progress, shardsAtOnce } = this.parts;
    let [total, done, notedAt] = [0, 0, performance.now()];
    const gapless = new Map<string, number[]>();
    for (const index of indices) {
      const { name } = index;
      this.#readUpTo.set(name, [...this.#record(index).copiedUpTo]);
      gapless.set(name, await gaplessSeqNos(source, index));
      total += await source.count(name);
      done += await target.count(name);
    }
    if (done > 0) progress.say(`Resuming with ${count(done, "document")} of ${total.toLocaleString("en")} in place.`);
    const shards = indices.flatMap((index) => Array.from({ length: index.shards }, (_, shard) => ({ index, shard })));
    await forEachLimited(shards, shardsAtOnce, ({ index, shard }) =>
      copyShard({
        reader: new ShardReader(source, index, shard),
        target,
        index: index.name,
        after: this.#record(index).copiedUpTo[shard],
        report: (id, refusal) => (refusal === undefined ? void done++ : this.#noteRefusal(index, id, refusal)),
        checkpoint: (seqNo) => {
          this.#readUpTo.get(index.name)![shard] = seqNo;
          this.#record(index).copiedUpTo[shard] = Math.min(seqNo, gapless.get(index.name)![shard]);
          journal.save();
          progress.update(Math.min(1, done / total), Math.min(done, total));
          if (progress.hasBar || performance.now() - notedAt < NOTE_MILLIS) return;
          notedAt = performance.now();
          progress.say(`Copied ${count(done, "document")} of ${total.toLocaleString("en")}.`);
        },
      }),
    );
    progress.clear();
  }

  #noteRefusal({ name }: SourceIndex, id: string, refusal: string): void {
    const earlier = this.#refused.get(name) ?? 0;
    this.#refused.set(name, earlier + 1);
    if (earlier < SHOWN_PER_INDEX) this.parts.progress.say(`index [${name}], document [${id}]: ${refusal}`);
  }

  async #verify(index: SourceIndex): Promise<void> {
    const { source, target, journal } = this.parts;
    const label = `index [${index.name}]`;
    const record = this.#record(index);
    const readUpTo = this.#readUpTo.get(index.name)!;
    const { documents, sampled, differences } = await verifyIndex(source, target, index, readUpTo);
    for (const problem of differences.slice(0, SHOWN_PER_INDEX)) this.#complain(label, problem);
    if (differences.length > 0 || this.#refused.has(index.name)) return;
    record.verifiedDocuments = documents;
    record.copiedUpTo.splice(0, index.shards, ...readUpTo);
    journal.save();
    console.log(`${label}: ${count(documents, "document")} on both sides; ${sampled} compared and the same.`);
  }

  async #addAliases(label: string, { name, aliases }: SourceIndex | Stream): Promise<boolean> {
    const actions = Object.entries(aliases).flatMap(([alias, json]): JsonObject[] => {
      const holders = this.parts.journal.definitions.has(`alias [${alias}]`)
        ? []
        : (this.parts.comparison.aliasHolders.get(alias) ?? []);
      return [
        ...holders.map((index) => ({ remove: { index, alias } })),
        { add: { ...objectOf(json), index: name, alias } },
      ];
    });
    if (actions.length === 0) return true;
    if (!(await this.#change(label, "POST", "/_aliases", { actions }))) return false;
    for (const alias of Object.keys(aliases)) this.#claim(`alias [${alias}]`);
    return true;
  }

  /** The indices are gathered under an alias, which then becomes the stream. */
  async #assemble(stream: Stream): Promise<boolean> {
    const { name, indices } = stream;
    const label = `data stream [${name}]`;
    const isDone = (index: string): boolean => this.parts.journal.indices.get(index)?.isFinished === true;
    if (indices.every(isDone)) return true;
    if (!this.parts.comparison.settled.has(label)) {
      this.#claim(label);
      const actions = indices.map((index) => ({
        add: { index, alias: name, is_write_index: index === indices.at(-1) },
      }));
      if (!(await this.#change(label, "POST", "/_aliases", { actions }))) return false;
      if (!(await this.#change(label, "POST", path`/_data_stream/_migrate/${name}`))) return false;
    }
    return this.#addAliases(label, stream);
  }

  async #finish(index: SourceIndex): Promise<void> {
    const label = `index [${index.name}]`;
    const record = this.#record(index);
    if (record.isFinished) return console.log(`${label}: finished by an earlier run, and left as it is.`);
    const { target, journal } = this.parts;
    // An interrupted run may have got as far as a block, which would refuse the rest.
    const isBlocked = (await flatSettings(target, index.name))["index.blocks.read_only"] === "true";
    if (!isBlocked) {
      if (!(await this.#addAliases(label, index))) return;
      if (!(await this.#change(label, "PUT", path`/${index.name}/_settings`, settingsAtTheEnd(index.settings)))) return;
    }
    record.isFinished = true;
    journal.save();
  }
}
