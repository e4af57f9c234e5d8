/** A write's metadata, into a document's `ctx` and out of it. */
import { illegalArgument, quoted } from "../../base/errors.js";
import { javaType, METADATA_FIELDS } from "../../ingest/ingest-document.js";
import { isNumber, JavaMap, toText, type Value } from "../../script/values.js";
import type { WriteAction } from "../documents/write-action.js";

const MAX_TEXT_LENGTH = 4096;

/** What a source has under these names is overwritten: a document does not choose where it goes. */
export function putMetadata(ctx: JavaMap, { index, id, routing, modifiers }: WriteAction): void {
  const { version, versionType, ifSeqNo, ifPrimaryTerm, dynamicTemplates } = modifiers;
  for (const key of METADATA_FIELDS) ctx.delete(key);
  ctx.set("_index", index ?? null);
  ctx.set("_id", id ?? null);
  if (routing !== undefined) ctx.set("_routing", routing);
  if (version !== undefined) ctx.set("_version", BigInt(version));
  if (versionType !== undefined) ctx.set("_version_type", versionType);
  if (ifSeqNo !== undefined) ctx.set("_if_seq_no", BigInt(ifSeqNo));
  if (ifPrimaryTerm !== undefined) ctx.set("_if_primary_term", BigInt(ifPrimaryTerm));
  if (dynamicTemplates) ctx.set("_dynamic_templates", new JavaMap(dynamicTemplates));
}

export function metadataText(ctx: JavaMap, key: string): string | undefined {
  const value = ctx.get(key);
  if (value === null) return undefined;
  if (typeof value !== "string" && !isNumber(value)) {
    throw illegalArgument(`[${key}] must be a string or a number, but was of type [${javaType(value)}]`);
  }
  const text = toText(value);
  if (text.length > MAX_TEXT_LENGTH) throw illegalArgument(`[${key}] may have at most [${MAX_TEXT_LENGTH}] characters`);
  return text;
}

function metadataNumber(ctx: JavaMap, key: string): number | undefined {
  const text = metadataText(ctx, key);
  if (text === undefined) return undefined;
  if (!/^-?\d{1,19}(\.0)?$/.test(text))
    throw illegalArgument(`[${key}] must be a whole number, but was [${quoted(text)}]`);
  return Number(text);
}

function dynamicTemplatesOf(value: Value): Map<string, string> | undefined {
  if (value === null) return undefined;
  if (!(value instanceof JavaMap)) throw illegalArgument("[_dynamic_templates] must be a map");
  return new Map(value.entries().map(([path, name]) => [toText(path), toText(name)]));
}

/** The action itself, if nothing has changed. */
export function takeMetadata(ctx: JavaMap, action: WriteAction): WriteAction {
  const address = {
    index: metadataText(ctx, "_index"),
    id: metadataText(ctx, "_id"),
    routing: metadataText(ctx, "_routing"),
  };
  const changeable = {
    version: metadataNumber(ctx, "_version"),
    versionType: metadataText(ctx, "_version_type"),
    ifSeqNo: metadataNumber(ctx, "_if_seq_no"),
    ifPrimaryTerm: metadataNumber(ctx, "_if_primary_term"),
    dynamicTemplates: dynamicTemplatesOf(ctx.get("_dynamic_templates")),
  };
  const modifiers = agrees(action.modifiers, changeable) ? action.modifiers : { ...action.modifiers, ...changeable };
  return modifiers === action.modifiers && agrees(action, address) ? action : { ...action, ...address, modifiers };
}

function agrees<Whole extends object>(whole: Whole, part: Partial<Whole>): boolean {
  for (const key in part) if (whole[key] !== part[key]) return false;
  return true;
}
