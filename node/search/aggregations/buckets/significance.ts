/** How much more often a term occurs in some documents than in the background. */
import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { compileScript } from "../../../script/compile-script.js";
import { toNumber } from "../../../script/json-values.js";
import { parseScript, type Script } from "../../../script/script.js";
import { currentBudget } from "../../query-budget.js";

/** How many documents have the term, and how many there are, in the foreground and in the background. */
type Scorer = (frequencies: Frequencies) => number;

interface Frequencies {
  readonly count: number;
  readonly size: number;
  readonly backgroundCount: number;
  readonly backgroundSize: number;
}

export type Heuristic = Formula | { readonly kind: "script"; readonly script: Script };

interface Formula {
  readonly kind: keyof typeof SCORES;
  readonly includeNegatives: boolean;
  readonly backgroundIsSuperset: boolean;
}

/** Documents by whether they are in the foreground, and by whether they have the term. */
interface Table {
  readonly inWith: number;
  readonly inWithout: number;
  readonly outWith: number;
  readonly outWithout: number;
}

const SCORES = {
  jlh({ count, size, backgroundCount, backgroundSize }: Frequencies): number {
    const [share, usual] = [count / size, Math.max(1, backgroundCount) / backgroundSize];
    return share > usual ? (share - usual) * (share / usual) : 0;
  },

  percentage: ({ count, backgroundCount }: Frequencies): number =>
    backgroundCount === 0 ? 0 : count / backgroundCount,

  chi_square: fromTable(({ inWith, inWithout, outWith, outWithout }, all) => {
    const margins = (inWith + outWith) * (inWith + inWithout) * (inWithout + outWithout) * (outWith + outWithout);
    return (all * (inWith * outWithout - inWithout * outWith) ** 2) / margins;
  }),

  mutual_information: fromTable(({ inWith, inWithout, outWith, outWithout }, all) => {
    const [having, lacking] = [inWith + outWith, inWithout + outWithout];
    const [inside, outside] = [inWith + inWithout, outWith + outWithout];
    const term = (cell: number, row: number, column: number): number =>
      cell === 0 ? 0 : (cell / all) * Math.log((all * cell) / (row * column));
    const nats =
      term(outWithout, lacking, outside) +
      term(inWithout, lacking, inside) +
      term(outWith, having, outside) +
      term(inWith, having, inside);
    return nats / Math.LN2;
  }),

  /** The normalized Google distance, turned so that more is closer. */
  gnd: fromTable(({ inWith, inWithout, outWith }, all) => {
    if (inWith === 0) return 0;
    if (inWithout === 0 && outWith === 0) return 1;
    const margins = [Math.log(inWith + outWith), Math.log(inWith + inWithout)];
    return Math.exp(-(Math.max(...margins) - Math.log(inWith)) / (Math.log(all) - Math.min(...margins)));
  }),
};

export function parseHeuristic(fields: JsonFields): Heuristic {
  const kinds = (Object.keys(SCORES) as Formula["kind"][]).filter((kind) => fields.any(kind) !== undefined);
  const scripted = fields.any("script_heuristic");
  if (kinds.length + Number(scripted !== undefined) > 1)
    throw fields.fail(`[${fields.owner}] takes one significance heuristic`);
  if (scripted !== undefined) {
    const body = new JsonFields(scripted, "script_heuristic", fields.fail);
    const script = parseScript(body.any("script") ?? body.missing("script"));
    body.finish();
    return { kind: "script", script };
  }
  const [kind = "jlh"] = kinds;
  const options = new JsonFields(fields.any(kind) ?? {}, kind, fields.fail);
  const isTabular = kind !== "jlh" && kind !== "percentage";
  const heuristic = {
    kind,
    includeNegatives: kind === "gnd" || (isTabular && (options.boolean("include_negatives") ?? false)),
    backgroundIsSuperset: isTabular && (options.boolean("background_is_superset") ?? true),
  };
  options.finish();
  return heuristic;
}

export function scorerFor(heuristic: Heuristic): Scorer {
  const score: Scorer =
    heuristic.kind === "script" ? scriptScorer(heuristic.script) : (of) => SCORES[heuristic.kind](of, heuristic);
  return (frequencies) => {
    checkpoint();
    const value = score(frequencies);
    return Number.isNaN(value) ? -Infinity : value;
  };
}

function scriptScorer(script: Script): Scorer {
  const context = { name: "script_heuristic", variables: [], returns: "double" };
  const compiled = compileScript(script, context, (bytes) => currentBudget().expect(bytes));
  return ({ count, size, backgroundCount, backgroundSize }) => {
    const named = {
      _subset_freq: count,
      _subset_size: size,
      _superset_freq: backgroundCount,
      _superset_size: backgroundSize,
    };
    const params = Object.entries(named).map(([name, value]) => [name, BigInt(value)] as const);
    return toNumber(compiled.run([], params));
  };
}

function fromTable(score: (table: Table, all: number) => number): (of: Frequencies, formula: Formula) => number {
  return ({ count, size, backgroundCount, backgroundSize }, { includeNegatives, backgroundIsSuperset }) => {
    const outWith = backgroundCount - (backgroundIsSuperset ? count : 0);
    const outside = backgroundSize - (backgroundIsSuperset ? size : 0);
    if (outWith < 0 || outside < 0) {
      throw illegalArgument(
        'subsetFreq > supersetFreq. If you use a background filter that does not contain the foreground, set "background_is_superset": false',
      );
    }
    if (!includeNegatives && count / size < outWith / outside) return -Infinity;
    return score({ inWith: count, inWithout: size - count, outWith, outWithout: outside - outWith }, size + outside);
  };
}
