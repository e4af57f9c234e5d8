import { Dice } from "./dice.js";
import { ANALYSIS, DATES, randomFields, withMultiFields, type Field } from "./fields.js";
import { parse, stringify, type Json } from "./json.js";

/** A random index. */
export interface Corpus {
  readonly shards: number;
  readonly fields: readonly Field[];
  readonly nestedFields: readonly Field[];
  readonly settings: Json;
  readonly mappings: Json;
  /** Bodies for `_bulk`, each of which is followed by a refresh. */
  readonly bulks: readonly Json[][];
  readonly hasDeletes: boolean;
  /** By document, the keywords in which it has a value longer than `ignore_above`. */
  readonly ignored: ReadonlyMap<string, readonly string[]>;
}

export const NESTED = "items";

function randomValue(dice: Dice, field: Field): Json {
  if (dice.chance(0.05)) return null;
  if (field.family === "text")
    return dice.several(0, dice.pick([2, 6, 6, 60]), () => dice.pick(field.values)).join(" ");
  const value = dice.pick(field.values);
  return field.family !== "date" && dice.chance(0.05) ? String(value) : value;
}

/** OpenSearch misjudges the order of an `unsigned_long`'s values in a list that mixes 0, positive and negative longs. */
function randomList(dice: Dice, field: Field): Json[] {
  const list = dice.several(0, 4, () => randomValue(dice, field));
  if (field.mapping.type !== "unsigned_long") return list;
  const signOf = (value: Json): number => Math.sign(Number(BigInt.asIntN(64, BigInt(value ?? 0))));
  return list.filter((value) => signOf(value) === signOf(list[0]));
}

function ignoredFields(bulks: readonly Json[][], fields: readonly Field[]): Map<string, string[]> {
  const sources = new Map<string, Json>();
  bulks.flat().forEach(({ index, update }, line, lines) => {
    if (index) sources.set(index._id, lines[line + 1]);
    if (update) sources.set(update._id, { ...sources.get(update._id), ...parse(stringify(lines[line + 1].doc)) });
  });
  const valuesOf = (source: Json, name: string): Json[] =>
    name.startsWith(`${NESTED}.`)
      ? source[NESTED].flatMap((item: Json) => item[name.slice(NESTED.length + 1)])
      : [source[name.replace(/\.raw$/, "")]].flat();
  const isIgnored = (source: Json, { name, mapping }: Field): boolean =>
    valuesOf(source, name).some(
      (value) => (value === null ? mapping.null_value : value)?.length > mapping.ignore_above,
    );
  const namesOf = (source: Json): string[] =>
    fields.filter((field) => isIgnored(source, field)).map(({ name }) => name);
  return new Map(Array.from(sources, ([id, source]) => [id, namesOf(source).sort()]));
}

function byLocalName(fields: readonly Field[], value: (field: Field) => Json): Json {
  return Object.fromEntries(fields.map((field) => [field.name.replace(`${NESTED}.`, ""), value(field)]));
}

export function mappingOf({ fields, nestedFields }: Corpus, field: string): Json {
  return [...fields, ...nestedFields].find(({ name }) => name === field)?.mapping ?? {};
}

export function randomCorpus(seed: number): Corpus {
  const dice = new Dice(seed);
  const [fields, nestedFields] = [randomFields(dice, ""), randomFields(dice, `${NESTED}.`)];
  const multiValued = new Set([...fields, ...nestedFields].filter(() => dice.chance(0.5)));
  const source = (from: readonly Field[]): Json =>
    byLocalName(from, (field) => {
      if (dice.chance(0.2)) return undefined;
      const isList = multiValued.has(field) && dice.chance(0.4);
      return isList ? randomList(dice, field) : randomValue(dice, field);
    });
  const write = (id: number): Json[] => [
    { index: { _id: String(id) } },
    {
      id,
      group: dice.pick(["x", "y", "z", "é", null]),
      created: dice.pick([...DATES, null]),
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
    settings: { number_of_shards: shards, number_of_replicas: 0, refresh_interval: -1, analysis: ANALYSIS },
    mappings: {
      properties: {
        id: { type: "integer" },
        group: { type: "keyword" },
        created: { type: "date" },
        ...properties(fields),
        [NESTED]: { type: "nested", properties: properties(nestedFields) },
      },
    },
    bulks,
    hasDeletes,
    ignored: ignoredFields(bulks, withMultiFields([...fields, ...nestedFields])),
  };
}
