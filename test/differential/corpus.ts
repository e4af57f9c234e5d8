import { Dice } from "./dice.js";
import { ANALYSIS, randomFields, withMultiFields, type Field } from "./fields.js";
import type { Json } from "./json.js";

/** A random index. */
export interface Corpus {
  readonly shards: number;
  readonly fields: readonly Field[];
  readonly nestedFields: readonly Field[];
  readonly multiValued: readonly string[];
  readonly settings: Json;
  readonly mappings: Json;
  /** Bodies for `_bulk`, each of which is followed by a refresh. */
  readonly bulks: readonly Json[][];
  readonly hasDeletes: boolean;
}

export const NESTED = "items";

function randomValue(dice: Dice, field: Field): Json {
  if (dice.chance(0.05)) return null;
  if (field.family === "text")
    return dice.several(0, dice.pick([2, 6, 6, 60]), () => dice.pick(field.values)).join(" ");
  const value = dice.pick(field.values);
  return field.family !== "date" && dice.chance(0.05) ? String(value) : value;
}

function byLocalName(fields: readonly Field[], value: (field: Field) => Json): Json {
  return Object.fromEntries(fields.map((field) => [field.name.replace(`${NESTED}.`, ""), value(field)]));
}

export function randomCorpus(seed: number): Corpus {
  const dice = new Dice(seed);
  const [fields, nestedFields] = [randomFields(dice, ""), randomFields(dice, `${NESTED}.`)];
  const multiValued = new Set([...fields, ...nestedFields].filter(() => dice.chance(0.5)));
  const source = (from: readonly Field[]): Json =>
    byLocalName(from, (field) => {
      if (dice.chance(0.2)) return undefined;
      const isList = multiValued.has(field) && dice.chance(0.4);
      return isList ? dice.several(0, 4, () => randomValue(dice, field)) : randomValue(dice, field);
    });
  const write = (id: number): Json[] => [
    { index: { _id: String(id) } },
    {
      id,
      group: dice.pick(["x", "y", "z", "é", null]),
      ...source(fields),
      [NESTED]: dice.several(0, 3, () => source(nestedFields)),
    },
  ];
  let written = 0;
  const bulks = dice.several(1, 3, () => dice.several(5, dice.pick([20, 20, 150]), () => write(written++)).flat());
  const change = (id: number): Json[] =>
    dice.pick([
      write(id),
      [{ delete: { _id: String(id) } }],
      [{ update: { _id: String(id) } }, { doc: source(fields.slice(0, 5)) }],
    ]);
  const hasDeletes = dice.chance(0.3);
  if (hasDeletes) bulks.push([...new Set(dice.several(2, 6, () => dice.int(0, written - 1)))].flatMap(change));
  const shards = dice.int(1, 3);
  const properties = (from: readonly Field[]): Json => byLocalName(from, (field) => field.mapping);
  return {
    shards,
    fields: withMultiFields(fields),
    nestedFields,
    multiValued: withMultiFields([...multiValued]).map(({ name }) => name),
    settings: { number_of_shards: shards, number_of_replicas: 0, refresh_interval: -1, analysis: ANALYSIS },
    mappings: {
      properties: {
        id: { type: "integer" },
        group: { type: "keyword" },
        ...properties(fields),
        [NESTED]: { type: "nested", properties: properties(nestedFields) },
      },
    },
    bulks,
    hasDeletes,
  };
}
