import { stringifyJson } from "../../../node/base/json.js";
import { JsonMutator, mutateBytes } from "../mutate.js";
import { DOCUMENTS } from "../samples/index.js";
import { exchange, type HttpInput, type Target } from "../target.js";

const ITEMS = [
  [{ index: { _id: "20", routing: "r", version: 5, version_type: "external_gte" } }, DOCUMENTS[2]],
  [{ create: { require_alias: false } }, DOCUMENTS[1]],
  [
    { update: { _id: "2", retry_on_conflict: 2 } },
    { doc: { user: { name: "x" } }, detect_noop: true, _source: ["user"] },
  ],
  [{ update: { _id: "21" } }, { doc: { count: 1 }, upsert: { tag: "u" }, doc_as_upsert: false }],
  [{ delete: { _index: "fuzz", _id: "20", if_seq_no: 1, if_primary_term: 1 } }],
];
const mutator = new JsonMutator(ITEMS.flat());

export const bulk: Target<HttpInput> = {
  cases: 60,
  generate(random) {
    const lines = Array.from({ length: random.int(1, 4) }, () => random.pick(ITEMS)).flat();
    const texts = lines.map((line) => (random.chance(0.35) ? mutator.text(random, line) : stringifyJson(line)));
    const ending = random.pick(["\n", "\n", "\r\n"]);
    const body = Buffer.from(texts.join(ending) + ending);
    return { method: "POST", path: "/fuzz/_bulk", body: random.chance(0.2) ? mutateBytes(random, body) : body };
  },
  check: async (input, node) => (await exchange(await node(), input)).status === 200,
};
