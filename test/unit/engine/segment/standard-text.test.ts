import { buildAnalysis } from "../../../../node/analysis/index-analysis.js";
import { i32, withScratch } from "../../../../node/kernels/heap.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";
import { positionsOf } from "./model.js";

test("the kernel splits ASCII text as the standard analyzer does", () => {
  const r = new Random(1);
  const piece = () =>
    r.pick([
      () => r.pick([..."aZ09_.:',; -"]),
      () => r.pick([..."aZ09_.:',; -"]),
      () => String.fromCharCode(r.int(1, 127)),
    ])();
  const run = () => r.pick(["a", "7", "_", "a.", "1,"]).repeat(r.pick([8, 15, 16, 127, 254, 255, 300]));
  const texts = Array.from({ length: 3000 }, () =>
    Array.from({ length: r.int(0, 30) }, () => (r.chance(0.02) ? run() : piece())).join(""),
  );
  const mapping = { properties: { text: { type: "text" } } };
  const { segment } = buildShard({ mapping, segments: [texts.map((text) => ({ text }))] }).segments[0];

  const found = texts.map(() => []);
  withScratch(() => {
    for (const terms = segment.terms("text").cursor(); terms.next();) {
      const postings = terms.postings();
      const positionsIn = positionsOf(segment.terms("text"), terms);
      for (let block = 0; block < postings.blockCount; block++) {
        for (let i = 0, count = postings.load(block); i < count; i++) {
          const doc = i32[(postings.docs >> 2) + i];
          for (const position of positionsIn(doc)) found[doc][position] = Buffer.from(terms.term()).toString();
        }
      }
    }
  });
  const standard = buildAnalysis({}).analyzer("standard");
  texts.forEach((text, doc) =>
    expect([text, found[doc]]).toEqual([text, standard.analyze(text).map(({ term }) => term)]),
  );
});
