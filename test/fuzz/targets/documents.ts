import { parseJson } from "../../../node/base/json.js";
import { SegmentBuffer } from "../../../node/engine/segment/segment-buffer.js";
import { compileMapping } from "../../../node/mapping/compile-mapping.js";
import { mergeMapping } from "../../../node/mapping/merge-mapping.js";
import { ParsedDocument } from "../../../node/mapping/parsed-document.js";
import { JsonMutator, mutateBytes } from "../mutate.js";
import { DOCUMENTS, MAPPING } from "../samples/index.js";
import { accepts, type Target } from "../target.js";

const ROOT = { dynamic: true, date_detection: true, numeric_detection: true, dynamic_date_formats: ["yyyy/MM"] };
const mappings = new JsonMutator([MAPPING, { ...ROOT, _source: { excludes: ["a*"] }, _routing: { required: false } }]);
const sources = new JsonMutator(DOCUMENTS);
const parsed = new ParsedDocument();

/** A mapping, perhaps an update of it, and a document that is indexed by it. */
export const documents: Target<{ update: string; isFirst: boolean; source: Buffer }> = {
  cases: 300,
  generate(random) {
    const source = Buffer.from(sources.text(random));
    const update = random.chance(0.5) ? mappings.text(random) : "{}";
    return {
      update,
      isFirst: update !== "{}" && random.chance(0.7),
      source: random.chance(0.15) ? mutateBytes(random, source) : source,
    };
  },
  check: ({ update, isFirst, source }) =>
    accepts(() => {
      let json = mergeMapping(isFirst ? {} : mergeMapping({}, MAPPING, {}), parseJson(update), {});
      const document = { id: "1", routing: undefined, version: 1, seqNo: 0, primaryTerm: 1, source };
      for (let addition; (addition = compileMapping(json, {}).parseDocument(document, parsed));) {
        json = mergeMapping(json, addition, {});
      }
      // What is accepted is spliced into replies, so it must be JSON.
      JSON.parse(new TextDecoder().decode(source));
      const buffer = new SegmentBuffer();
      try {
        buffer.add(parsed, document);
      } finally {
        buffer.release();
      }
    }),
};
