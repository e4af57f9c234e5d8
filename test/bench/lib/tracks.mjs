// What each track loads and measures, in order.
import { expectEqual } from "./check.mjs";
import { Spool, bulkBody, raceLoad, raceSingles, sendBulk, withId } from "./loading.mjs";
import { LOG_LIVE, LOG_MIX, logOperations } from "./logs-operations.mjs";
import { LOG_MAPPINGS, Logs } from "./logs.mjs";
import { Random } from "./random.mjs";
import { attempt } from "./results.mjs";
import { Course } from "./searching.mjs";
import { TEXT_MAPPINGS, TEXT_MIX, loadText, textOperations } from "./text.mjs";

const LIVE_BULK_DOCS = 500; // four times a second

// Searched inside the timed part of every load, so that putting off the indexing gains nothing.
const LOG_PROOF = {
  size: 0,
  track_total_hits: true,
  query: {
    bool: {
      should: [
        { match_phrase: { message: "for user" } },
        { term: { level: "ERROR" } },
        { range: { "http.bytes": { gte: 20_000 } } },
      ],
    },
  },
  aggs: {
    services: { terms: { field: "service", size: 50 } },
    bytes: { sum: { field: "http.bytes" } },
    last: { max: { field: "@timestamp" } },
  },
};
const TEXT_PROOF = {
  size: 0,
  track_total_hits: true,
  query: { match_phrase: { body: "of the" } },
  aggs: { books: { terms: { field: "book" } } },
};

async function dropAll({ servers, options }, index) {
  if (!options.keep) for (const server of servers) await server.drop(index);
}

/** Exercises every write path off the clock. A failure here shows again in the rows it concerns. */
export async function warmUpWrites({ servers, options }) {
  const index = "race-warmup";
  const logs = new Logs(options.seed + 1, options.warmupDocs);
  const actions = [
    (i) => withId(i, logs.doc(i)),
    (i) => (i % 4 ? [{ index: {} }, logs.doc(i)] : [{ update: { _id: String(i) } }, { doc: { level: "WARN" } }]),
  ];
  const spools = actions.map((action) => Spool.of(logs.count, action));
  for (const server of servers) {
    try {
      await server.create(index, LOG_MAPPINGS);
      for (const spool of spools) await spool.sendTo(server, index);
      await server.commit(index);
      await server.json("POST", `/${index}/_search`, LOG_PROOF);
    } catch (error) {
      console.error(`${server.side}: warm-up failed: ${error.message}`);
    }
    await server.drop(index);
  }
  for (const spool of spools) spool.close();
}

/** With `baselineDocs`, ours first takes so many into an index of their own, for a rate to compare with. */
async function loadLogs(race, index) {
  const { options, progress, servers } = race;
  const logs = new Logs(options.seed, options.docs);
  progress(`logs: making ${logs.count} documents`);
  const spool = await Spool.ofLogs(logs);
  const load = { name: "logs", index, mappings: LOG_MAPPINGS, spool, proof: LOG_PROOF, disk: true };
  if (options.baselineDocs) {
    const baseline = { ...load, name: "logs-baseline", spool: spool.first(options.baselineDocs), disk: false };
    progress(`logs: loading the first ${baseline.spool.count} into ${servers[0].side} alone`);
    await raceLoad({ ...race, servers: servers.slice(0, 1) }, baseline);
    await servers[0].drop(index);
    await servers[0].settle();
  }
  progress("logs: loading");
  await raceLoad(race, load);
  spool.close();
  return logs;
}

async function clusterTrack(race) {
  const index = "race-logs";
  const logs = await loadLogs(race, index);
  race.progress("logs: throughput");
  await new Course(race, index, logOperations(logs)).throughput("logs", LOG_MIX);
  await dropAll(race, index);
}

async function logsTrack(race) {
  const { options, progress, servers } = race;
  const index = "race-logs";
  const logs = await loadLogs(race, index);
  const logAction = (i) => withId(i, logs.doc(i));

  progress("logs: searching");
  const course = new Course(race, index, logOperations(logs));
  await course.latency();
  progress("logs: throughput, GET, searching under ingest");
  await course.throughput("logs", LOG_MIX);

  if (options.only.test("single-document/get")) {
    await raceSingles(race, "get", async (connection, i) => {
      const id = new Random(options.seed, "get", i).int(0, logs.count - 1);
      const { ms, body } = await connection.send("GET", `/${index}/_doc/${id}`);
      expectEqual(`source of ${id}`, JSON.parse(body)._source, logs.doc(id));
      return ms;
    });
  }

  let total = logs.count;
  const nextBulk = () => bulkBody(total, (total += LIVE_BULK_DOCS), logAction);
  const rows = await course.underIngest(LOG_LIVE, nextBulk, sendBulk);
  for (const server of servers) await attempt(rows, server, () => expectCount(server, index, total));
  await recordMemory(race, "loaded");
  await dropAll(race, index);
}

async function expectCount(server, index, expected) {
  await server.json("POST", `/${index}/_refresh`);
  expectEqual("documents", (await server.json("GET", `/${index}/_count`)).count, expected);
}

async function textTrack(race) {
  const { options, progress } = race;
  const index = "race-text";
  const docs = loadText(options.seed, options.textDocs);
  const operations = textOperations(docs);
  progress(`text: loading ${docs.length} documents`);
  const spool = Spool.of(docs.length, (i) => withId(i, docs[i]));
  docs.length = 0;
  await raceLoad(race, { name: "text", index, mappings: TEXT_MAPPINGS, spool, proof: TEXT_PROOF, disk: true }, 1);
  spool.close();

  progress("text: searching");
  const course = new Course(race, index, operations);
  await course.latency();
  await course.throughput("text", TEXT_MIX);
  await dropAll(race, index);
}

async function ingestTrack(race) {
  const { options, progress, servers } = race;
  const index = "race-ingest";
  const count = options.ingestDocs;
  const logs = new Logs(options.seed, count);
  const randomId = (i) => {
    const r = new Random(options.seed, "id", i);
    return r.hex() + r.hex() + r.hex();
  };
  // Striding by a prime scatters the updates and hits no document twice, so bulks never conflict.
  const update = (n) => {
    const i = (n * 15_485_863) % count;
    return [{ update: { _id: randomId(i) } }, { doc: { level: "ERROR", http: { bytes: i } } }];
  };
  const autoIds = Spool.of(count, (i) => [{ index: {} }, logs.doc(i)]);
  const ownIds = Spool.of(count, (i) => withId(randomId(i), logs.doc(i)));
  const updates = Spool.of(Math.ceil(count / 4), update);
  const common = { index, proof: LOG_PROOF };
  const fresh = { ...common, mappings: LOG_MAPPINGS };

  for (let round = 0; round < options.loadRounds; round++) {
    progress(`ingest: round ${round + 1} of ${options.loadRounds}, ${count} documents`);
    await raceLoad(race, { ...fresh, name: "auto-ids", spool: autoIds, disk: true }, round);
    await raceLoad(race, { ...fresh, name: "random-ids", spool: ownIds }, round);
    await raceLoad(race, { ...common, name: "updates", spool: updates, docs: count }, round);
  }
  await raceLoad(race, {
    ...fresh,
    name: "auto-ids-best-compression",
    settings: { codec: "best_compression" },
    spool: autoIds,
    disk: true,
  });
  for (const spool of [autoIds, ownIds, updates]) spool.close();

  progress("ingest: single documents");
  const row = race.results.row("single-document", "index", "ms");
  for (const server of servers) await attempt(row, server, () => server.create(index, LOG_MAPPINGS));
  const sent = await raceSingles(
    race,
    "index",
    async (connection, i) => (await connection.send("PUT", `/${index}/_doc/${randomId(i)}`, logs.doc(i))).ms,
  );
  for (const server of servers) await attempt(row, server, () => expectCount(server, index, sent));
  await dropAll(race, index);
}

/** `moment` is 'peak', or a name for now. */
export async function recordMemory({ servers, results }, moment) {
  for (const server of servers.filter(({ process }) => process)) {
    await server.settle();
    const now = server.process.memory();
    const { rss, anonymous } = moment === "peak" ? server.process.peak : now;
    results.row("memory", `rss-${moment}`, "MiB").add(server, rss);
    results.row("memory", `anonymous-${moment}`, "MiB").add(server, anonymous);
  }
}

export const TRACKS = { logs: logsTrack, text: textTrack, ingest: ingestTrack, cluster: clusterTrack };
