/** Sends the same random requests to Trawl and to OpenSearch. See docs/differences.md. */
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startNode } from "../support/start-node.js";
import type { Difference } from "./compare.js";
import { randomCorpus, type Corpus } from "./corpus.js";
import { judge } from "./judge.js";
import { stringify, type Json } from "./json.js";
import { randomRequest } from "./requests.js";
import { RESTATEMENTS } from "./restatements.js";
import { RULES } from "./rules.js";
import { Server } from "./server.js";
import { shrink } from "./shrink.js";

const { values: options } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    requests: { type: "string", default: "20000" },
    case: { type: "string" },
    show: { type: "string", default: "10" },
    peer: { type: "string" },
  },
});
const [firstSeed, wanted, onlyCase, mostShown] = [options.seed, options.requests, options.case, options.show].map(
  (text) => {
    if (text !== undefined && !/^\d+$/.test(text)) throw new Error(`[${text}] is not a whole number`);
    return Number(text);
  },
);
const isReplay = options.case !== undefined;

const REQUESTS_PER_SEED = 250;
const OWN_PEER_PORT = "9230";

const page = readFileSync(new URL("../../docs/differences.md", import.meta.url), "utf8");
const listed = Object.keys({ ...RULES, ...RESTATEMENTS });
const unlisted = listed.filter((name) => !page.includes(`| \`${name}\``));
if (unlisted.length > 0) throw new Error(`docs/differences.md does not list ${unlisted.join(", ")}`);

const tally = { sent: 0, same: 0, refused: 0, matched: 0, different: 0 };
const excused = new Map(listed.map((name) => [name, 0]));

async function report(servers: Server[], corpus: Corpus, request: Json, first: Difference): Promise<void> {
  const kind = ({ path, ours, theirs }: Difference): string =>
    path === "status" ? `${ours}${theirs}`.slice(0, 60) : path.split(".")[0];
  const isAlike = (difference: Difference): boolean => kind(difference) === kind(first);
  const small = await shrink(request, async (requests) =>
    (await judge(servers, corpus, requests)).map(({ unexcused }) => unexcused.some(isAlike)),
  );
  const [{ unexcused }] = await judge(servers, corpus, [small]);
  const { path, ours, theirs } = unexcused.find(isAlike) ?? first;
  const text = stringify(small);
  const named = [...corpus.fields, ...corpus.nestedFields].filter(({ name }) => text.includes(`"${name}`));
  console.log(`  ${text}\n  ${named.map(({ name, mapping }) => `${name}: ${stringify(mapping)}`).join(" ")}`);
  console.log(
    `  ${path}\n    Trawl      ${stringify(ours).slice(0, 300)}\n    OpenSearch ${stringify(theirs).slice(0, 300)}`,
  );
}

async function runSeed(servers: Server[], seed: number, cases: number[]): Promise<void> {
  const corpus = randomCorpus(seed);
  const [ours, theirs] = await Promise.all(servers.map((server) => server.load(corpus)));
  if (String(ours) !== String(theirs))
    throw new Error(`seed ${seed}: writes gave ${ours.join()}, not ${theirs.join()}`);
  const requests = cases.map((number) => randomRequest(corpus, seed * REQUESTS_PER_SEED + number));
  for (const [position, { unexcused, rules, response }] of (await judge(servers, corpus, requests)).entries()) {
    tally.sent++;
    if (response.hits?.total.value > 0) tally.matched++;
    for (const rule of rules) excused.set(rule, (excused.get(rule) ?? 0) + 1);
    if (unexcused.length === 0) {
      if (rules.length === 0) tally[response.error ? "refused" : "same"]++;
      continue;
    }
    const about = `${corpus.shards} shards${corpus.hasDeletes ? ", deletes" : ""}`;
    console.log(`DIFFERENT: --seed ${seed} --case ${cases[position]} (${about}) at ${unexcused[0].path}`);
    if (tally.different++ < mostShown) await report(servers, corpus, requests[position], unexcused[0]);
  }
}

function opensearch(command: string): void {
  if (options.peer) return;
  const script = fileURLToPath(new URL("../bench/opensearch", import.meta.url));
  execFileSync(script, [command, "--port", OWN_PEER_PORT, "--heap", "1g"], { stdio: "inherit" });
}

const index = `differential-${process.pid}`;
const node = await startNode();
const servers = [
  new Server(node.url, index),
  new Server(options.peer ?? `http://127.0.0.1:${OWN_PEER_PORT}`, index, { "similarity.default.type": "LegacyBM25" }),
];
try {
  opensearch("start");
  for (let seed = firstSeed; tally.sent < (isReplay ? 1 : wanted); seed++) {
    const length = Math.min(REQUESTS_PER_SEED, wanted - tally.sent);
    try {
      await runSeed(servers, seed, isReplay ? [onlyCase] : Array.from({ length }, (_, number) => number));
    } finally {
      await Promise.all(servers.map((server) => server.drop()));
    }
  }
} finally {
  await node.kill();
  rmSync(node.data, { recursive: true, force: true });
  opensearch("stop");
}
for (const [rule, count] of excused) console.log(`${String(count).padStart(6)} excused by ${rule}`);
console.log(
  `${tally.sent} requests, of which ${tally.matched} matched a document: ${tally.same} answered alike, ` +
    `${tally.refused} refused by both, ${tally.sent - tally.same - tally.refused - tally.different} excused, ` +
    `${tally.different} different`,
);
if (tally.different > 0) process.exitCode = 1;
