import { Dissector } from "../../../node/ingest/dissect.js";
import { Grok } from "../../../node/ingest/grok/grok.js";
import { patternLibrary } from "../../../node/ingest/grok/library.js";
import { metered } from "../../../node/ingest/limits.js";
import { PipelineStore } from "../../../node/ingest/pipeline-store.js";
import { simulate } from "../../../node/ingest/simulate.js";
import type { Json } from "../../../node/base/json.js";
import { GROK_SAMPLES, INGEST_SAMPLES } from "../../support/ingest-samples.js";
import type { Random } from "../../support/random.js";
import { JsonMutator, mutateText } from "../mutate.js";
import { accepts, type Target } from "../target.js";

type Trial = readonly [pattern: string, line: string];

function mutated(samples: readonly Trial[]): (random: Random) => Trial {
  const patterns = samples.map(([pattern]) => pattern);
  return (random) => {
    const [pattern, line] = random.pick(samples);
    return random.chance(0.7) ? [mutateText(random, pattern, patterns), line] : [pattern, mutateText(random, line)];
  };
}

export const grok: Target<Trial> = {
  cases: 100,
  generate: mutated([
    ...GROK_SAMPLES.map(([pattern, line]) => [pattern, line] as const),
    ["(?i)(?<!\\d)(?<a:int>\\h{,3}+)(?=[^\\]x]|(?!\\Q.\\E))(?>\\s*)%{WORD:[b][c]}\\Z", "x 12 é😀 word"],
    ["^(?:(?<a>\\p{Alpha}+?)|[[:digit:]\\u00e9]{2,})*(?#note)(?m:.)$", "ab12é\n"],
  ]),
  check: ([pattern, line]) =>
    accepts(() => metered(() => new Grok(pattern, (name) => patternLibrary().get(name)).match(line))),
};

export const dissect: Target<Trial> = {
  cases: 200,
  generate: mutated([
    ["[%{+n/2} %{+n/1}] %{l->} %{?x} %{*k}=%{&k}", "[b a] W   y key=v w"],
    ["%{a},%{},%{->}%{b}.", "1,2,3."],
  ]),
  check: ([pattern, line]) => accepts(() => new Dissector(pattern, " ").dissect(line)),
};

const BODIES = INGEST_SAMPLES.map(([processor, _source]) => ({
  pipeline: { processors: [processor] },
  docs: [{ _source }],
})) as Json[];
const mutator = new JsonMutator(BODIES);

export const pipelines: Target<{ body: string; verbose: boolean }> = {
  cases: 300,
  generate: (random) => ({ body: mutator.text(random), verbose: random.chance(0.3) }),
  check: ({ body, verbose }) =>
    accepts(() => {
      const request = { body: Buffer.from(body), id: undefined, verbose, now: 0 };
      JSON.parse(simulate(request, new PipelineStore(new Map(), new Map())));
    }),
};
