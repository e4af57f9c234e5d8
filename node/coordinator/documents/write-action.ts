import { illegalArgument, validationError } from "../../base/errors.js";
import { NO_PIPELINE } from "../../cluster/pipelines.js";
import type { WriteConditions, WriteRequest } from "../../engine/operation.js";
import type { SourceFilter } from "../../mapping/source/source-filter.js";
import { parseUpdateBody, withScript } from "../../mapping/source/update-body.js";
import { parseScript, type Script, type StoredScripts } from "../../script/script.js";
import { generateId } from "./generated-id.js";

export const WRITE_KINDS: readonly WriteRequest["kind"][] = ["index", "create", "update", "delete"];

/** The rarer things that a URL or a bulk's action line can say about a write. */
export interface WriteModifiers {
  readonly ifSeqNo?: number;
  readonly ifPrimaryTerm?: number;
  readonly version?: number;
  readonly versionType?: string;
  readonly retryOnConflict?: number;
  readonly requireAlias?: boolean;
  readonly requireDataStream?: boolean;
  readonly pipeline?: string;
  readonly dynamicTemplates?: WriteRequest["dynamicTemplates"];
  readonly source?: SourceFilter;
}

/** One write as the client put it, not yet checked. */
export interface WriteAction {
  readonly kind: WriteRequest["kind"];
  readonly index: string | undefined;
  readonly id: string | undefined;
  readonly routing: string | undefined;
  readonly modifiers: WriteModifiers;
}

/** A checked write. Its routing is still the client's: an alias may replace it. */
export interface CheckedWrite extends WriteRequest {
  /** What the response to an update shows of the new source. */
  readonly sourceFilter: SourceFilter | undefined;
}

const MAX_ID_BYTES = 512;
const MAX_BYTES_PER_CHAR = 3;

function checkId(kind: WriteRequest["kind"], id: string | undefined): void {
  if (!id && (kind === "update" || kind === "delete")) throw validationError("id is missing");
  if (id === "") throw illegalArgument("if _id is specified it must not be empty");
  if (id === undefined || id.length * MAX_BYTES_PER_CHAR <= MAX_ID_BYTES) return;
  const size = Buffer.byteLength(id);
  if (size > MAX_ID_BYTES) {
    const shown = id.slice(0, 2 * MAX_ID_BYTES);
    throw validationError(`id [${shown}] is too long, must be no longer than ${MAX_ID_BYTES} bytes but was: ${size}`);
  }
}

export function namesPipeline({ modifiers: { pipeline } }: Pick<WriteAction, "modifiers">): boolean {
  return pipeline !== undefined && pipeline !== "" && pipeline !== NO_PIPELINE;
}

export function parseVersionType(text: string | undefined): WriteConditions["versionType"] {
  if (text === undefined || text === "internal") return undefined;
  if (text === "external" || text === "external_gt") return "external";
  if (text === "external_gte") return text;
  throw illegalArgument(`No version type match [${text}]`);
}

function versionProblem({ kind, id }: WriteAction, { version, versionType }: WriteConditions): string | undefined {
  if (version === undefined && versionType === undefined) return undefined;
  if (kind === "create") {
    return versionType
      ? "create operations only support internal versioning. use index instead"
      : "create operations do not support explicit versions. use index instead";
  }
  if (kind === "update" || !versionType) {
    return "internal versioning can not be used for optimistic concurrency control. Please use `if_seq_no` and `if_primary_term` instead";
  }
  if (version === undefined || version < 0) {
    return `illegal version value [${version ?? "none"}] for version type [${versionType.toUpperCase()}]`;
  }
  if (!Number.isSafeInteger(version)) return `[version] must be at most [${Number.MAX_SAFE_INTEGER}]`;
  return id === undefined ? "an id must be provided if version type or value are set" : undefined;
}

function seqNoProblem({ kind, id, modifiers }: WriteAction, conditions: WriteConditions): string | undefined {
  const { ifSeqNo, ifPrimaryTerm } = conditions;
  if (ifSeqNo === undefined) {
    return ifPrimaryTerm === undefined ? undefined : `ifSeqNo is unassigned, but primary term is [${ifPrimaryTerm}]`;
  }
  if (ifSeqNo < 0) return `sequence numbers must be non negative. got [${ifSeqNo}].`;
  if (ifPrimaryTerm === undefined || ifPrimaryTerm <= 0)
    return `ifSeqNo is set, but primary term is [${ifPrimaryTerm ?? 0}]`;
  if (kind === "create") return "create operations do not support compare and set. use index instead";
  if (conditions.versionType) return "compare and write operations can not use versioning";
  if (modifiers.retryOnConflict) return "compare and write operations can not be retried";
  return id === undefined ? "an id must be provided if [if_seq_no] is set" : undefined;
}

function conditionsOf(action: WriteAction, ifSeqNo?: number, ifPrimaryTerm?: number): WriteConditions | undefined {
  const { version } = action.modifiers;
  const versionType = parseVersionType(action.modifiers.versionType);
  if ((ifSeqNo ?? ifPrimaryTerm ?? version ?? versionType) === undefined) return undefined;
  const conditions = { ifSeqNo, ifPrimaryTerm, version, versionType };
  const problem = versionProblem(action, conditions) ?? seqNoProblem(action, conditions);
  if (problem) throw validationError(problem);
  return conditions;
}

/** Writers do not know the stored scripts. */
function withInlineScript(body: Uint8Array, { id, lang, source, params }: Script): Uint8Array {
  return id === undefined
    ? body
    : withScript(body, `${JSON.stringify({ lang, source }).slice(0, -1)},"params":${params}}`);
}

/** Throws a 400 if the write could succeed on no index. The document itself is left for its shard to parse. */
export function checkWrite(action: WriteAction, body: Uint8Array, now: number, scripts?: StoredScripts): CheckedWrite {
  const { kind, id, routing, modifiers } = action;
  checkId(kind, id);
  if (kind !== "delete" && body.length === 0) throw validationError("source is missing");
  const update = kind === "update" ? parseUpdateBody(body) : undefined;
  const ifSeqNo = update?.ifSeqNo ?? modifiers.ifSeqNo;
  const conditions = conditionsOf(action, ifSeqNo, update?.ifPrimaryTerm ?? modifiers.ifPrimaryTerm);
  if (conditions && update?.upsertAt !== undefined) {
    throw validationError("compare and write operations can not be used with upsert");
  }
  const source = update && (update.source ?? modifiers.source);
  const sourceFilter = source?.enabled ? source : undefined;
  return {
    kind,
    id: id ?? generateId(now),
    generatedId: id === undefined,
    routing,
    body: update?.script === undefined ? body : withInlineScript(body, parseScript(update.script, scripts)),
    conditions,
    dynamicTemplates: modifiers.dynamicTemplates,
    returnSource: sourceFilter !== undefined,
    sourceFilter,
  };
}

/** What a write may create if its name stands for nothing yet. */
export type Creation = "anything" | "stream" | false;

/** As in Elasticsearch, a delete makes its index only to remember an external version. */
export function mayCreateIndex({ modifiers }: WriteAction, write: CheckedWrite): Creation {
  const may = write.kind === "delete" ? write.conditions?.versionType !== undefined : !modifiers.requireAlias;
  return may && (modifiers.requireDataStream ? "stream" : "anything");
}
