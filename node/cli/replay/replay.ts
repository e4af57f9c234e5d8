import { MIB } from "../../base/units.js";
import { Connection, type Answer, type ConnectionOptions } from "../client/connection.js";
import { count } from "../client/count.js";
import { refusalOf } from "../client/refusals.js";
import { UsageError } from "../usage-error.js";
import { latencyReport, Tally } from "./latency-report.js";
import { slowSearchLines } from "./log-lines.js";
import { loggedSearch, type LoggedSearch } from "./logged-search.js";

export interface ReplayOptions extends ConnectionOptions {
  /** In place of the indices that the log names. */
  readonly index?: string;
  readonly repeat: number;
  readonly warmup: number;
  readonly concurrency: number;
}

type Search = LoggedSearch & { readonly indices: Set<string> };

const MAX_SEARCHES = 100_000;
const MAX_CHARACTERS = 256 * MIB;

/** Each search once, with all the indices on which it was slow. */
async function readSearches(files: readonly string[]): Promise<Search[]> {
  const searches = new Map<string, Search>();
  const skipped = new Map<string, { lines: number; first: string }>();
  let characters = 0;
  for (const file of files) {
    for await (const { number, fields } of slowSearchLines(file)) {
      let search = loggedSearch(fields);
      if (typeof search !== "string") {
        if (searches.get(search.key)?.indices.add(search.index)) continue;
        if (searches.size < MAX_SEARCHES && characters < MAX_CHARACTERS) {
          searches.set(search.key, { ...search, indices: new Set([search.index]) });
          characters += search.key.length + search.body.length + search.shape.length;
          continue;
        }
        search = "more than one run holds";
      }
      const { lines = 0, first = `${file}:${number}` } = skipped.get(search) ?? {};
      skipped.set(search, { lines: lines + 1, first });
    }
  }
  for (const [reason, { lines, first }] of skipped) {
    console.error(`skipped ${count(lines, "line")}, first ${first}: ${reason}`);
  }
  return [...searches.values()];
}

/** A part of an answer comes sooner than the whole, and would flatter the figures. */
function failureOf(answer: Answer): string | undefined {
  const refusal = refusalOf(answer);
  if (refusal !== undefined) return refusal;
  if (!answer.isJson) return "the answer is not JSON";
  const reply = JSON.parse(answer.body.toString()) as { timed_out?: boolean; _shards?: { failed?: number } };
  if (reply.timed_out) return "timed out";
  return reply._shards?.failed ? `${count(reply._shards.failed, "shard")} failed` : undefined;
}

async function sendAll(
  connection: Connection,
  searches: readonly Search[],
  { index, concurrency }: ReplayOptions,
  rounds: number,
): Promise<Map<string, Tally>> {
  const tallies = new Map(searches.map(({ shape }) => [shape, new Tally()]));
  let next = 0;
  const client = async (): Promise<void> => {
    while (next < rounds * searches.length) {
      const { indices, endpoint, body, shape } = searches[next++ % searches.length];
      const url = `/${encodeURIComponent(index ?? [...indices].join(","))}/${endpoint}`;
      const sentAt = performance.now();
      const answer = await connection.send("POST", url, body, "application/json");
      const millis = performance.now() - sentAt;
      const failure = failureOf(answer);
      if (answer.status === 401) throw new UsageError(`${connection.url} refused the credentials: ${failure}`);
      const tally = tallies.get(shape)!;
      if (failure === undefined) tally.millis.push(millis);
      else tally.failed++;
      tally.firstFailure ??= failure;
    }
  };
  await Promise.all(Array.from({ length: concurrency }, client));
  return tallies;
}

/** Sends the searches of slow logs again, and prints their latencies. Tells whether all were answered in full. */
export async function replay(files: readonly string[], options: ReplayOptions): Promise<boolean> {
  if (options.index !== undefined && /^\.{0,2}$/.test(options.index)) {
    throw new UsageError(`--index cannot be [${options.index}]`);
  }
  const connection = new Connection(options);
  const searches = await readSearches(files);
  if (searches.length === 0) {
    throw new UsageError(
      "found no search to send: set index.search.slowlog.threshold.query.info, and save the data nodes' logs",
    );
  }
  await sendAll(connection, searches, options, options.warmup);
  const startedAt = performance.now();
  const tallies = await sendAll(connection, searches, options, options.repeat);
  const seconds = (performance.now() - startedAt) / 1000;
  const sent = searches.length * options.repeat;
  console.log(latencyReport(tallies));
  console.log(
    `${count(sent, "search", "searches")} in ${seconds.toFixed(1)} s, ${(sent / seconds).toFixed(1)} a second`,
  );
  return [...tallies.values()].every(({ failed }) => failed === 0);
}
