import { stringifyJson } from "../../base/json.js";
import type { Hit } from "../../coordinator/by-query/search-page.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { NEWLINE } from "../../mapping/source/json-bytes.js";
import { BulkClient } from "../client/bulk-client.js";
import { refusalOf } from "../client/refusals.js";
import { path, type Cluster } from "./cluster.js";
import type { ShardReader } from "./shard-reader.js";

export interface ShardCopy {
  readonly reader: ShardReader;
  readonly target: Cluster;
  readonly index: string;
  readonly after: number;
  /** Hears of each document once, with a reason if it was refused. */
  readonly report: (id: string, refusal: string | undefined) => void;
  /** Hears that every document up to this sequence number has been acknowledged. */
  readonly checkpoint: (seqNo: number) => void;
}

const SINGLE_WRITES_AT_ONCE = 16;

/** With its own version, a document can be sent any number of times to the same effect. */
const VERSION_TYPE = "external_gte";

function bulkLines({ id, routing, version, source }: Hit): string {
  const action = {
    _id: id,
    routing,
    version: Number(version) <= Number.MAX_SAFE_INTEGER ? Number(version) : version,
    version_type: VERSION_TYPE,
  };
  return `${stringifyJson({ index: action })}\n${source!.toString()}\n`;
}

async function writeAlone(
  target: Cluster,
  index: string,
  { id, routing, version, source }: Hit,
): Promise<string | undefined> {
  const query = new URLSearchParams({
    version: String(version),
    version_type: VERSION_TYPE,
    ...(routing !== undefined && { routing }),
  });
  return refusalOf(await target.send("PUT", `${path`/${index}/_doc/${id}`}?${query.toString()}`, source));
}

/** Returns whether the target took them all. */
async function writePage({ target, index, report }: ShardCopy, hits: readonly Hit[]): Promise<boolean> {
  let isWhole = true;
  const note = (id: string, refusal?: string): void => {
    isWhole &&= refusal === undefined;
    report(id, refusal);
  };
  const [together, alone] = [[] as Hit[], [] as Hit[]];
  for (const hit of hits) {
    if (!hit.source) note(hit.id, "the source has no _source for it");
    // A bulk cannot carry a line break, and the bytes are to stay as they are.
    else (hit.source.includes(NEWLINE) ? alone : together).push(hit);
  }
  if (together.length > 0) {
    const entries = together.map((hit) => ({ place: hit.id, lines: bulkLines(hit) }));
    await new BulkClient(target.connection, index).send(entries, ({ place }, refusal) => note(place, refusal));
  }
  await forEachLimited(alone, SINGLE_WRITES_AT_ONCE, async (hit) => note(hit.id, await writeAlone(target, index, hit)));
  return isWhole;
}

/** Reads one page while the one before is written. No checkpoint passes a refused document, so the next run tries it again. */
export async function copyShard(copy: ShardCopy): Promise<void> {
  let isUnbroken = true;
  for (let hits = await copy.reader.pageAfter(copy.after); hits.length > 0;) {
    const last = hits.at(-1)!.seqNo!;
    const [isWhole, next] = await Promise.all([writePage(copy, hits), copy.reader.pageAfter(last)]);
    isUnbroken &&= isWhole;
    if (isUnbroken) copy.checkpoint(last);
    hits = next;
  }
}
