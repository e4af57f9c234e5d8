/** Turns each hit into the write that its treatment asks for. */
import { illegalArgument } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { compileScript, type CompiledScript } from "../../script/compile-script.js";
import { bounded, readValue, writeValue } from "../../script/json-values.js";
import { JavaMap, toText, type Value } from "../../script/values.js";
import { currentBudget } from "../../search/query-budget.js";
import type { Destination, Treatment } from "./job.js";
import type { Hit } from "./search-page.js";

export interface HitWrite {
  /** A bulk's action line. */
  readonly action: JsonObject;
  readonly source: Buffer | undefined;
}

/** What a script has made of a hit. */
interface Edit {
  readonly op: (typeof OPERATIONS)[number];
  readonly source: Buffer | undefined;
  /** Only the metadata that it changed. Null stands for what it removed. */
  readonly changes: ReadonlyMap<string, Value>;
}

const OPERATIONS = ["noop", "index", "delete"] as const;
const NO_CHANGES: Edit["changes"] = new Map();
const PARSED_PER_BYTE = 16;

const shown = (value: Value): string => bounded(() => toText(value));

function runScript(script: CompiledScript, hit: Hit, source: Buffer, now: number): Edit {
  currentBudget().expect(PARSED_PER_BYTE * source.length);
  const metadata: [string, Value][] = [
    ["_index", hit.index],
    ["_id", hit.id],
    ["_routing", hit.routing ?? null],
    ["_version", hit.version ?? -1n],
  ];
  const given: [string, Value][] = [
    ...metadata,
    ["_now", BigInt(now)],
    ["op", "index"],
    ["_source", readValue(source.toString())],
  ];
  const ctx = new JavaMap(given);
  script.run([ctx]);

  const added = [...ctx.entries()].map(([key]) => key).filter((key) => !given.some(([name]) => name === key));
  if (added.length > 0) throw illegalArgument(`Invalid fields added to context [${added.map(shown).join(",")}]`);
  const wanted = ctx.get("op") ?? null;
  if (wanted === null) throw illegalArgument("Script cleared operation type");
  const op = OPERATIONS.find((name) => name === wanted);
  if (!op) {
    throw illegalArgument(`Operation type [${shown(wanted)}] not allowed, only [${OPERATIONS.join(", ")}] are allowed`);
  }
  const changed = metadata.filter(([key, value]) => (ctx.get(key) ?? null) !== value);
  const changes = new Map(changed.map(([key]) => [key, ctx.get(key) ?? null]));
  if (op !== "index") return { op, source: undefined, changes };
  const result = ctx.get("_source");
  if (!(result instanceof JavaMap)) throw illegalArgument("[_source] must be a map after the script has run");
  return { op, source: Buffer.from(writeValue(result)), changes };
}

/** It fails with a conflict if the document has changed since the search saw it. */
function inPlace(hit: Hit, { op, source, changes }: Edit): HitWrite {
  for (const key of changes.keys()) throw illegalArgument(`Modifying [${key}] not allowed`);
  const { index: _index, id: _id, routing, seqNo, primaryTerm } = hit;
  return { action: { [op]: { _index, _id, routing, if_seq_no: seqNo, if_primary_term: primaryTerm } }, source };
}

function copied(hit: Hit, { op, source, changes }: Edit, destination: Destination): HitWrite {
  const edited = (key: string, otherwise: string | undefined): string | undefined => {
    const value = changes.get(key);
    return value === undefined ? otherwise : value === null ? undefined : shown(value);
  };
  const { routing, versionType, opType } = destination;
  const _index = edited("_index", destination.index);
  if (!_index) throw illegalArgument("Can't reindex without a destination index!");
  const version = edited("_version", hit.version?.toString());
  if (version !== undefined && !/^\d{1,19}$/.test(version)) {
    throw illegalArgument(`[_version] must be a whole number that is not negative, but was [${version}]`);
  }
  const parameters = {
    _index,
    _id: edited("_id", destination.makesIds ? undefined : hit.id),
    routing: edited(
      "_routing",
      routing === "keep" ? hit.routing : routing === "discard" ? undefined : routing.slice(1),
    ),
    ...(versionType && version !== undefined && { version: BigInt(version), version_type: versionType }),
  };
  return { action: { [op === "delete" ? op : opType]: parameters }, source };
}

/** The function gives nothing for a hit that the script passes over. */
export function hitWriter(treatment: Treatment, now: number): (hit: Hit) => HitWrite | undefined {
  if (treatment.kind === "delete")
    return (hit) => inPlace(hit, { op: "delete", source: undefined, changes: NO_CHANGES });
  const context = {
    name: treatment.kind === "update" ? "update_by_query" : "reindex",
    variables: ["ctx"],
    ownParams: true,
  };
  const script = treatment.script && compileScript(treatment.script, context, (bytes) => currentBudget().expect(bytes));
  return (hit) => {
    const { source } = hit;
    if (!source) throw illegalArgument(`[${hit.index}][${hit.id}] didn't store _source`);
    const edit: Edit = script ? runScript(script, hit, source, now) : { op: "index", source, changes: NO_CHANGES };
    if (edit.op === "noop") return undefined;
    return treatment.kind === "update" ? inPlace(hit, edit) : copied(hit, edit, treatment.destination);
  };
}
