import { growReply } from "../../../base/admission/reply-room.js";
import { parseError, parsingError, resourceNotFound, TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isArray, isObject, stringifyJson, type Json } from "../../../base/json.js";
import {
  getDocument,
  multiGet,
  type DocumentAddress,
  type Lookup,
  type ReadOptions,
} from "../../../coordinator/documents/get-documents.js";
import { renderLookup, type DocumentView } from "../../../coordinator/documents/get-reply.js";
import { visibleSource } from "../../../coordinator/documents/visible-source.js";
import { parseVersionType } from "../../../coordinator/documents/write-action.js";
import { parseSourceFilter, WHOLE_SOURCE } from "../../../mapping/source/source-filter.js";
import { errorJson } from "../../error-trace.js";
import type { Parameters, Route } from "../../route.js";
import { SOURCE_PARAMETERS, sourceParameters } from "../../source-parameters.js";

type Wanted = DocumentAddress & DocumentView;

const READ_PARAMETERS = ["routing", "preference", "realtime", "refresh", ...SOURCE_PARAMETERS];

/** What an item of an `_mget` takes besides its source: its address, its result and its part of the reply. */
const ITEM_BYTES = 768;
const SOURCE_COPIES = 3;
const PIECE_CHARS = 2 ** 16;

function readOptions(params: Parameters): ReadOptions {
  return {
    realtime: params.boolean("realtime") ?? true,
    refresh: params.boolean("refresh") ?? false,
    preference: params.string("preference"),
  };
}

function wantedByUrl(params: Parameters): Wanted {
  // Every type of version asks a read for the same thing: that very version.
  parseVersionType(params.string("version_type"));
  return {
    index: params.string("index") ?? "",
    id: params.string("id") ?? "",
    routing: params.string("routing"),
    version: params.integer("version"),
    source: sourceParameters(params),
    storedFields: params.list("stored_fields"),
  };
}

function wantedByEntry(json: Json, defaults: Wanted): Wanted {
  const fields = new JsonFields(json, "docs");
  const source = fields.any("_source");
  fields.string("_type");
  parseVersionType(fields.string("version_type"));
  const wanted = {
    index: fields.string("_index") ?? defaults.index,
    id: fields.string("_id") ?? "",
    routing: fields.string("routing") ?? defaults.routing,
    version: fields.integer("version"),
    source: source === undefined ? defaults.source : parseSourceFilter(source),
    storedFields: fields.strings("stored_fields") ?? defaults.storedFields,
  };
  fields.finish();
  return wanted;
}

function parseMultiGet(body: Json | undefined, defaults: Wanted): Wanted[] {
  if (body === undefined) throw parseError("request body or source parameter is required");
  const fields = new JsonFields(body, "mget");
  const all = Object.keys(fields.source).flatMap((key) => {
    if (key === "docs") return fields.list(key)?.map((entry) => wantedByEntry(entry, defaults)) ?? [];
    if (key === "ids") return fields.strings(key)?.map((id) => ({ ...defaults, id })) ?? [];
    throw parsingError(`unknown key [${key}], expected [docs] or [ids]`);
  });
  if (all.length === 0) throw validationError("no documents to get");
  for (const [i, { index, id }] of all.entries()) {
    if (!index || !id) throw validationError(`${index ? "id" : "index"} is missing for doc ${i}`);
  }
  return all;
}

function countItems(body: Json | undefined): number {
  const lists = isObject(body) ? [body.docs, body.ids] : [];
  return lists.reduce<number>((sum, list) => sum + (isArray(list) ? list.length : 1), 0);
}

function renderMultiGet(all: readonly Wanted[], results: readonly (Lookup | TrawlError)[], trace: boolean): Buffer[] {
  const pieces: Buffer[] = [];
  let text = '{"docs":[';
  results.forEach((result, i) => {
    const { index, id } = all[i];
    if (i > 0) text += ",";
    const item =
      result instanceof TrawlError
        ? stringifyJson({ _index: index, _id: id, error: errorJson(result, trace) })
        : renderLookup(id, result, all[i]);
    if (typeof item === "string" && (text += item).length < PIECE_CHARS) return;
    pieces.push(Buffer.from(text), ...(typeof item === "string" ? [] : item));
    text = "";
  });
  return [...pieces, Buffer.from(`${text}]}`)];
}

export const getRoutes: Route[] = [
  {
    methods: ["GET", "HEAD"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_doc/{id}", "/{index}/{type}/{id}"],
    params: [...READ_PARAMETERS, "stored_fields", "version", "version_type"],
    async handle({ params }, node) {
      const wanted = wantedByUrl(params);
      const lookup = await getDocument(node, wanted, readOptions(params));
      return { status: lookup.document ? 200 : 404, rendered: renderLookup(wanted.id, lookup, wanted) };
    },
  },
  {
    methods: ["GET", "HEAD"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_source/{id}", "/{index}/{type}/{id}/_source"],
    params: [...READ_PARAMETERS, "version", "version_type"],
    async handle({ params }, node) {
      const wanted = wantedByUrl(params);
      if (wanted.source?.enabled === false) throw validationError("fetching source can not be disabled");
      const { index, document } = await getDocument(node, wanted, readOptions(params));
      const source = document && visibleSource(index, document.source, wanted.source ?? WHOLE_SOURCE);
      if (source !== undefined) return { rendered: source };
      const reason = `${document ? "Source" : "Document"} not found [${index.name}]/[${wanted.id}]`;
      throw resourceNotFound(reason);
    },
  },
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_mget", "/{index}/_mget", "/{index}/{type}/_mget"],
    params: [...READ_PARAMETERS, "stored_fields"],
    async handle(request, node) {
      const { params } = request;
      const body = request.json();
      const held = node.memory.reserve("replies", ITEM_BYTES * countItems(body), "mget");
      try {
        const all = parseMultiGet(body, wantedByUrl(params));
        const charge = (bytes: number): void => growReply(node.memory, held, SOURCE_COPIES * bytes, "mget");
        const results = await multiGet(node, all, readOptions(params), charge);
        return { rendered: renderMultiGet(all, results, params.boolean("error_trace") ?? false) };
      } finally {
        held.release();
      }
    },
  },
];
