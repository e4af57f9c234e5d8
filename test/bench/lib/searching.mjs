// Timing searches: one at a time, over many connections, and while documents arrive.
import { setTimeout as sleep } from "node:timers/promises";
import { Wrong, compare } from "./check.mjs";
import { Connection, inParallel } from "./http.mjs";
import { Random } from "./random.mjs";
import { send } from "./requests.mjs";
import { attempt, quantile } from "./results.mjs";

const WARMUP_PASSES = 3;
const THROUGHPUT_CONNECTIONS = 16;

/** A B, then B A, so that drift in the machine falls on both alike. */
export const inTurn = (servers, round) => (round % 2 ? [...servers].reverse() : servers);

/** The searches of one track against one index. */
export class Course {
  #doubts = [];
  #drawn = new Set();

  constructor(race, index, operations) {
    Object.assign(this, race, { index, operations });
  }

  /** Requests that no server has seen yet, as far as the operation's parameters allow. */
  #draw(op, purpose, count, row) {
    const random = new Random(this.options.seed, op.group, op.name, purpose);
    return Array.from({ length: count }, () => {
      let body;
      for (let tries = 0; tries < 50; tries++) {
        body = op.draw(random);
        const key = JSON.stringify(body);
        if (this.#drawn.has(key)) continue;
        this.#drawn.add(key);
        return { op, body };
      }
      row.extra.repeated = (row.extra.repeated ?? 0) + 1;
      return { op, body };
    });
  }

  #drawMix(names, purpose, count, row) {
    const each = Math.ceil(count / names.length);
    const lists = names.map((name) =>
      this.#draw(
        this.operations.find((op) => op.name === name),
        purpose,
        each,
        row,
      ),
    );
    return Array.from({ length: count }, (_, i) => lists[i % names.length][Math.floor(i / names.length)]);
  }

  #send(connection, { op, body }) {
    return send[op.kind](connection, this.index, body);
  }

  /** answers[side][i] is that server's reply to requests[i]. */
  #check(row, requests, answers) {
    if (!answers.ours || !answers.peer || row.status) return;
    for (const [i, { op, body }] of requests.entries()) {
      try {
        for (const doubt of compare(op.kind, body, answers.ours[i].pages, answers.peer[i].pages))
          this.#doubts.push({ row, body, doubt });
      } catch (error) {
        this.#reject(row, body, error instanceof Wrong ? error : new Wrong(`malformed response: ${error.message}`));
        return;
      }
    }
    row.extra.checked = (row.extra.checked ?? 0) + requests.length;
  }

  #reject(row, body, error) {
    row.fail(this.servers[error instanceof Wrong ? 0 : 1], error);
    row.extra.request = body;
  }

  async #resolveDoubts() {
    const ask = (body) => this.servers[1].json("POST", `/${this.index}/_search`, body);
    for (const { row, body, doubt } of this.#doubts.splice(0)) {
      if (!row.status) await doubt(ask).catch((error) => this.#reject(row, body, error));
    }
  }

  /** Each server gets the same time and the same ceiling on requests, so a slow one cannot keep the other cold. */
  async #warmUp(entry, server, pass) {
    const { warmupMs, warmupRequests } = this.options;
    const random = new Random(this.options.seed, entry.op.name, "warm-up", pass);
    const deadline = performance.now() + warmupMs / WARMUP_PASSES;
    const times = [];
    do {
      let body = entry.op.draw(random);
      for (let tries = 0; tries < 50 && this.#drawn.has(JSON.stringify(body)); tries++) body = entry.op.draw(random);
      times.push((await this.#send(server.connection, { op: entry.op, body })).ms);
    } while (times.length < warmupRequests / WARMUP_PASSES && performance.now() < deadline);
    entry.cost[server.side] = quantile(times, 0.5);
  }

  async latency() {
    const { rounds, samples, minPerRound, measureMs, only } = this.options;
    const perRound = Math.ceil(samples / rounds);
    const entries = this.operations
      .filter((op) => only.test(`${op.group}/${op.name}`))
      .map((op) => {
        const row = this.results.row(op.group, op.name, "ms");
        return { op, row, cost: {}, requests: this.#draw(op, "latency", perRound * rounds, row) };
      });

    // All operations take turns, so the compilers see the whole mix before anything is timed.
    for (let pass = 0; pass < WARMUP_PASSES; pass++) {
      for (const entry of entries) {
        for (const server of inTurn(this.servers, pass))
          await attempt(entry.row, server, () => this.#warmUp(entry, server, pass));
      }
    }
    for (const server of this.servers) await server.settle();

    for (let round = 0; round < rounds; round++) {
      for (const [position, { row, cost, requests }] of entries.entries()) {
        const affordable = Math.floor(measureMs / rounds / Math.max(...Object.values(cost), 0));
        const batch = requests.splice(0, Math.min(perRound, Math.max(minPerRound, affordable)));
        const answers = {};
        for (const server of inTurn(this.servers, round + position)) {
          answers[server.side] = await attempt(row, server, async () => {
            const replies = [];
            for (const request of batch) replies.push(await this.#send(server.connection, request));
            for (const { ms } of replies) row.add(server, ms);
            return replies;
          });
        }
        this.#check(row, batch, answers);
      }
    }
    await this.#resolveDoubts();
  }

  /** For a mix that no latency rounds have warmed. Each server gets the same time and the same ceiling on requests. */
  async #warmUpMix(mix, server) {
    const { mixWarmupMs, mixWarmupRequests, throughputRequests } = this.options;
    const operations = this.operations.filter(({ name }) => mix.includes(name));
    const random = new Random(this.options.seed, "mix", "warm-up");
    const deadline = performance.now() + mixWarmupMs;
    const rates = [];
    while (rates.length * throughputRequests < mixWarmupRequests && performance.now() < deadline) {
      const start = performance.now();
      await inParallel(server.urls, THROUGHPUT_CONNECTIONS, throughputRequests, (connection, i) => {
        const op = operations[i % operations.length];
        return this.#send(connection, { op, body: op.draw(random) });
      });
      rates.push(Math.round((throughputRequests * 1000) / (performance.now() - start)));
    }
    if (rates.length === 0) return;
    this.progress(`${server.side}: warmed up at ${rates.join(", ")} requests a second`);
    await server.settle();
  }

  /** The same list of searches, as fast as the server takes them. Round 0 is a warm-up. */
  async throughput(name, mix) {
    if (!this.options.only.test(`throughput/${name}`)) return;
    const row = this.results.row("throughput", name, "req/s");
    for (let round = 0; round <= this.options.loadRounds; round++) {
      const requests = this.#drawMix(mix, `throughput ${round}`, this.options.throughputRequests, row);
      if (round === 1)
        for (const server of this.servers) await attempt(row, server, () => this.#warmUpMix(mix, server));
      const answers = {};
      for (const server of inTurn(this.servers, round)) {
        answers[server.side] = await attempt(row, server, async () => {
          const replies = [];
          const start = performance.now();
          await inParallel(server.urls, THROUGHPUT_CONNECTIONS, requests.length, async (connection, i) => {
            replies[i] = await this.#send(connection, requests[i]);
          });
          if (round) row.add(server, (requests.length * 1000) / (performance.now() - start));
          return replies;
        });
      }
      this.#check(row, requests, answers);
    }
    await this.#resolveDoubts();
  }

  /**
   * Searches and bulks follow the same timetable on both servers. A server that takes the bulks
   * late has had an easier time, and gets no ratio. Returns the rows.
   */
  async underIngest(mix, nextBulk, sendBulk) {
    const { liveMs, loadRounds, only } = this.options;
    if (!only.test("under-ingest/")) return [];
    const [BULK_EVERY_MS, SEARCH_EVERY_MS] = [250, 40];
    const rows = mix.map((name) => this.results.row("under-ingest", name, "ms"));
    const onTimetable = async (items, everyMs, job) => {
      const start = performance.now();
      const replies = [];
      for (const [i, item] of items.entries()) {
        await sleep(Math.max(0, start + i * everyMs - performance.now()));
        replies.push(await job(item));
      }
      return { replies, lateMs: performance.now() - start - items.length * everyMs };
    };

    for (let round = 0; round < loadRounds; round++) {
      const bulks = Array.from({ length: Math.ceil(liveMs / BULK_EVERY_MS) }, nextBulk);
      const requests = this.#drawMix(mix, `live ${round}`, Math.ceil(liveMs / SEARCH_EVERY_MS), rows[0]);
      const answers = {};
      for (const server of inTurn(this.servers, round)) {
        answers[server.side] = await attempt(rows, server, async () => {
          const writer = new Connection(server.url);
          const outcomes = await Promise.allSettled([
            onTimetable(bulks, BULK_EVERY_MS, (bulk) => sendBulk(writer, this.index, bulk)),
            onTimetable(requests, SEARCH_EVERY_MS, (request) => this.#send(server.connection, request)),
          ]);
          writer.close();
          const [writes, reads] = outcomes.map((outcome) => {
            if (outcome.reason) throw outcome.reason;
            return outcome.value;
          });
          await server.settle(this.index);
          if (writes.lateMs > Math.max(2000, liveMs / 4))
            throw new Error(`ingest fell ${Math.round(writes.lateMs)} ms behind`);
          reads.replies.forEach(({ ms }, i) => rows[i % rows.length].add(server, ms));
          return reads.replies;
        });
      }
      rows.forEach((row, r) => {
        const own = (list) => list?.filter((_, i) => i % rows.length === r);
        this.#check(row, own(requests), { ours: own(answers.ours), peer: own(answers.peer) });
      });
    }
    await this.#resolveDoubts();
    return rows;
  }
}
