import { Comparison, type Difference } from "./compare.js";
import type { Corpus } from "./corpus.js";
import { Finding } from "./finding.js";
import { addIgnored } from "./ignored.js";
import { stringify, type Json } from "./json.js";
import { inTurn, type Circumstances, type Restated } from "./restate.js";
import { RESTATEMENTS } from "./restatements.js";
import { RULES } from "./rules.js";
import type { Server } from "./server.js";

export interface Verdict {
  readonly unexcused: readonly Difference[];
  /** The rules and restatements that were needed. */
  readonly rules: readonly string[];
  readonly response: Json;
}

/** Where the answers differ, OpenSearch is asked again in other words. Trawl is asked only once. */
export async function judge(servers: readonly Server[], corpus: Corpus, requests: Json[]): Promise<Verdict[]> {
  const [ours, theirs] = await Promise.all(servers.map((server) => server.search(requests)));
  const verdicts: Verdict[] = [];
  for (const [position, request] of requests.entries()) {
    const circumstances: Circumstances = { corpus, responses: [ours[position], theirs[position]] };
    const first = compare(request, corpus, ours[position], theirs[position]);
    verdicts.push(first.unexcused.length === 0 ? first : ((await retry(servers[1], request, circumstances)) ?? first));
  }
  return verdicts;
}

/** Tries each restatement that applies, and then all at once. If none helps, gives what the last left unexplained. */
async function retry(peer: Server, request: Json, circumstances: Circumstances): Promise<Verdict | undefined> {
  const restate = (names: string[]): Restated =>
    inTurn(names.map((name) => RESTATEMENTS[name]))(request, circumstances);
  const applying = Object.keys(RESTATEMENTS).filter(
    (name) => stringify(restate([name]).request) !== stringify(request),
  );
  let verdict: Verdict | undefined;
  for (const names of [...applying.map((name) => [name]), ...(applying.length > 1 ? [applying] : [])]) {
    const restated = restate(names);
    const [answer] = await peer.search([restated.request]);
    restated.restore(answer);
    const again = compare(request, circumstances.corpus, circumstances.responses[0], answer);
    verdict = { ...again, rules: [...again.rules, ...names] };
    if (verdict.unexcused.length === 0) break;
  }
  return verdict;
}

function compare(request: Json, corpus: Corpus, ours: Json, theirs: Json): Verdict {
  addIgnored(theirs, corpus);
  const rules = new Set<string>();
  const unexcused = new Comparison(request, (difference) => {
    const finding = new Finding(difference, request, corpus);
    const rule = Object.keys(RULES).find((name) => RULES[name](finding));
    if (rule) rules.add(rule);
    return rule !== undefined;
  }).responses(ours, theirs);
  return { unexcused, rules: [...rules], response: ours };
}
