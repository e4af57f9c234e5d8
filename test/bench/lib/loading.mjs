// Timing writes: bulk loads to the point where the server has nothing left to do, and single documents.
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { compare, expectEqual } from "./check.mjs";
import { inParallel } from "./http.mjs";
import { send } from "./requests.mjs";
import { attempt } from "./results.mjs";
import { inTurn } from "./searching.mjs";

const BULK_DOCS = 1000;
const BULK_CONNECTIONS = 4;
const MIB = 2 ** 20;

export const withId = (id, doc) => [{ index: { _id: String(id) } }, doc];

/** action(i) gives the two lines of bulk item i as objects. */
export function bulkBody(from, to, action) {
  let text = "";
  for (let i = from; i < to; i++) for (const line of action(i)) text += `${JSON.stringify(line)}\n`;
  return Buffer.from(text);
}

export async function sendBulk(connection, index, bulk) {
  const { body } = await connection.send("POST", `/${index}/_bulk`, bulk);
  if (body.subarray(0, 100).includes('"errors":false')) return;
  const { errors, items } = JSON.parse(body);
  if (errors !== false)
    throw new Error(`bulk failed: ${JSON.stringify(items?.find((item) => Object.values(item)[0].error))}`);
}

function namelessFile() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "race-"));
  const file = fs.openSync(path.join(dir, "bulks"), "w+");
  fs.rmSync(dir, { recursive: true });
  return file;
}

/** Writes the bulks of items `from` up to `to`, and returns where each lies. */
export function writeBulks(file, from, to, action) {
  const extents = [];
  for (let position = 0; from < to; from += BULK_DOCS) {
    const body = bulkBody(from, Math.min(to, from + BULK_DOCS), action);
    fs.writeFileSync(file, body);
    extents.push({ file, position, length: body.length });
    position += body.length;
  }
  fs.fsyncSync(file); // or its write-back would slow the first server's fsyncs
  return extents;
}

/** Bulk bodies made ahead in nameless temporary files: any size fits, and making them is never timed. */
export class Spool {
  #extents;

  constructor(count, extents) {
    this.count = count;
    this.#extents = extents;
    this.bytes = extents.reduce((sum, { length }) => sum + length, 0);
  }

  static of(count, action) {
    return new Spool(count, writeBulks(namelessFile(), 0, count, action));
  }

  /** Each log with its number for an id. Every core makes a share. */
  static async ofLogs({ seed, count }) {
    const share = BULK_DOCS * Math.ceil(count / BULK_DOCS / os.availableParallelism());
    const parts = Array.from({ length: Math.ceil(count / share) }, async (_, i) => {
      const workerData = { file: namelessFile(), seed, count, from: i * share, to: Math.min(count, (i + 1) * share) };
      const [extents] = await once(new Worker(new URL("spool-logs.mjs", import.meta.url), { workerData }), "message");
      return extents;
    });
    return new Spool(count, (await Promise.all(parts)).flat());
  }

  /** The first bulks, which hold about so many items. They share this spool's files. */
  first(count) {
    const extents = this.#extents.slice(0, Math.ceil(count / BULK_DOCS));
    return new Spool(Math.min(this.count, extents.length * BULK_DOCS), extents);
  }

  sendTo({ urls }, index) {
    // A multiple of the nodes, so that each coordinates as many bulks.
    const width = urls.length * Math.ceil(BULK_CONNECTIONS / urls.length);
    return inParallel(urls, width, this.#extents.length, (connection, i) => {
      const { file, position, length } = this.#extents[i];
      const body = Buffer.allocUnsafe(length);
      fs.readSync(file, body, 0, length, position);
      return sendBulk(connection, index, body);
    });
  }

  close() {
    for (const file of new Set(this.#extents.map(({ file }) => file))) fs.closeSync(file);
  }
}

/** Returns the search that proves the load, as that server answered it. */
async function timeLoad(server, { index, spool, docs = spool.count, proof }, rows) {
  const cpu = server.process?.cpuSeconds();
  const start = performance.now();
  await spool.sendTo(server, index);
  await server.json("POST", `/${index}/_refresh`);
  const { pages } = await send.search(server.connection, index, proof);
  const { count } = await server.json("GET", `/${index}/_count`);
  await server.json("POST", `/${index}/_flush`);
  const quiet = await server.settle(index);
  if (!quiet) rows.speed.notes.add(`${server.side}: still busy when the wait ended`);
  rows.speed.add(server, (spool.count * 1000) / ((quiet ?? performance.now()) - start));
  if (server.process) rows.cpu.add(server, server.process.cpuSeconds() - cpu);
  expectEqual("documents after the load", count, docs);
  return pages;
}

/**
 * One timed load into each server in turn. `mappings` asks for a new index and `disk` for its size.
 */
export async function raceLoad({ servers, results, options }, load, round = 0) {
  const { name, index, mappings, settings, proof, disk } = load;
  const rows = { speed: results.row("ingest", name, "docs/s"), cpu: results.row("ingest-cpu", name, "cpu-s") };
  if (disk) rows.disk = results.row("disk", name, "MiB");
  const fromDirectory = servers.every((server) => server.dataDir);
  const answers = {};
  for (const server of inTurn(servers, round)) {
    let before;
    answers[server.side] = await attempt(Object.values(rows), server, async () => {
      if (mappings) await server.create(index, mappings, settings);
      await server.settle();
      before = server.dataBytes();
      return timeLoad(server, load, rows);
    });
    if (!disk || !answers[server.side]) continue;
    await attempt(rows.disk, server, async () => {
      if ([server.side, "both"].includes(options.forceMerge))
        await server.json("POST", `/${index}/_forcemerge?max_num_segments=1`);
      await server.commit(index); // lets go of segments that were merged away
      await server.settle(index);
      const stats = await server.stats(index);
      if (!fromDirectory && !stats?.store) throw new Error("no store size in _stats");
      rows.disk.add(server, (fromDirectory ? server.dataBytes() - before : stats.store.size_in_bytes) / MIB);
      rows.disk.extra.measuredBy = fromDirectory ? "directory" : "_stats";
      rows.disk.extra.bulkMiB = load.spool.bytes / MIB;
      (rows.disk.extra.segments ??= {})[server.side] = stats?.segments?.count;
    });
  }
  if (answers.ours && answers.peer) {
    await attempt(Object.values(rows), servers[0], () => compare("search", proof, answers.ours, answers.peer));
  }
}

/** One request at a time. request(connection, i) resolves to its time; round 0 is a warm-up. Returns how many were sent. */
export async function raceSingles({ servers, results, options }, name, request) {
  const row = results.row("single-document", name, "ms");
  const { singles, rounds } = options;
  const perRound = Math.ceil(singles / rounds);
  let next = 0;
  for (let round = 0; round <= rounds; round++) {
    const count = round ? perRound : 3 * singles;
    for (const server of inTurn(servers, round)) {
      await attempt(row, server, async () => {
        for (let i = next; i < next + count; i++) {
          const ms = await request(server.connection, i);
          if (round) row.add(server, ms);
        }
      });
    }
    next += count;
  }
  return next;
}
