import { decodeLength } from "../../engine/segment/length-norm.js";
import { WINDOW_BYTES, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { f32, u8, zeroedScratch } from "../../kernels/heap.js";
import { describePlan } from "../describe-plan.js";
import { phraseMatcher } from "../execution/matchers/phrase-matcher.js";
import { FieldWeigher } from "../execution/scorers/text-weights.js";
import type { SegmentScope } from "../execution/segment-scope.js";
import { TermFrequencies } from "../execution/term-frequencies.js";
import { WORKSPACE } from "../execution/workspace.js";
import type { PhrasePlan, TermPlan } from "../plan.js";
import { step, type Explanation } from "./explanation.js";

/** From this length on, one byte stands for several. */
const FIRST_ROUNDED_LENGTH = 40;

/** The parts of a matching term's or phrase's BM25 score, in Lucene's words. */
export function explainText(
  scope: SegmentScope,
  plan: TermPlan | PhrasePlan,
  doc: number,
  boost: number,
  score: number,
): Explanation {
  const field = new FieldWeigher(scope.context, plan.field);
  const summary = `weight(${describePlan(plan)} in ${doc}) [PerFieldSimilarity], result of:`;
  if (field.bm25.similarity.isBoolean) return step(score, summary, [step(boost, "boost, query boost")]);
  const { k1, b, averageLength, docCount } = field.bm25;
  const docFrequencies =
    plan.kind === "term"
      ? [plan.docFrequency ?? field.docFrequency(plan.term)]
      : plan.slots.flatMap(({ terms }) => terms.map((term) => field.docFrequency(term))).filter((count) => count > 0);
  const idfs = docFrequencies.map((count) =>
    step(field.bm25.idf(count), "idf, computed as log(1 + (N - n + 0.5) / (n + 0.5)) from:", [
      step(count, "n, number of documents containing term"),
      step(docCount, "N, total number of documents with field"),
    ]),
  );
  const idfSum = idfs.reduce((sum, { value }) => sum + value, 0);
  const type = scope.context.reader.mapping.field(plan.field);
  let frequency = 1;
  if (plan.kind === "phrase") frequency = field.hasFrequencies ? phraseFrequency(scope, plan, doc) : 1;
  else if (type?.storage === "text") frequency = new TermFrequencies(scope, type, plan.term).of(doc);
  const shown = Number.isInteger(frequency) ? frequency.toFixed(1) : step(frequency, "").value;
  const length = field.hasNorms ? decodeLength(u8[scope.norms(plan.field) + doc]) : 1;
  const tf = frequency / (frequency + k1 * (1 - b + (b * length) / averageLength));
  return step(score, summary, [
    step(score, `score(freq=${shown}), computed as boost * idf * tf from:`, [
      step(boost * Math.fround(1 + k1), "boost"),
      plan.kind === "term" ? idfs[0] : step(idfSum, "idf, sum of:", idfs),
      step(tf, "tf, computed as freq / (freq + k1 * (1 - b + b * dl / avgdl)) from:", [
        step(frequency, plan.kind === "term" ? "freq, occurrences of term within document" : `phraseFreq=${shown}`),
        step(k1, "k1, term saturation parameter"),
        step(b, "b, length normalization parameter"),
        step(length, `dl, length of field${length < FIRST_ROUNDED_LENGTH ? "" : " (approximate)"}`),
        step(averageLength, "avgdl, average length of field"),
      ]),
    ]),
  ]);
}

function phraseFrequency(scope: SegmentScope, plan: PhrasePlan, doc: number): number {
  const matcher = phraseMatcher(scope, plan)!;
  const [window, offset] = [doc >> WINDOW_SHIFT, doc % WINDOW_DOCS];
  const mask = zeroedScratch(WINDOW_BYTES);
  u8[mask + (offset >> 3)] = 1 << (offset & 7);
  matcher.nextWindow(window);
  matcher.candidates.match(window, mask, WORKSPACE.inner);
  matcher.verify(window, mask, WORKSPACE.scores);
  return f32[(WORKSPACE.scores >> 2) + offset];
}
