import { growReply } from "../../../base/admission/reply-room.js";
import { illegalArgument, parsingError, TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { stringifyJson, type Json, type JsonObject } from "../../../base/json.js";
import { parseVersionType } from "../../../coordinator/documents/write-action.js";
import { forEachLimited } from "../../../coordinator/search/for-each-limited.js";
import { getTermVectors, type VectorsWanted } from "../../../coordinator/search/term-vectors.js";
import { errorJson } from "../../error-trace.js";
import { indicesOptions } from "../../indices-options.js";
import type { Parameters, Route } from "../../route.js";
import { asSearchTask } from "../search/search-task.js";

const FLAGS = ["positions", "offsets", "payloads", "term_statistics", "field_statistics"];
const PARAMS = [...FLAGS, "fields", "routing", "preference", "realtime", "version", "version_type"];
const MAX_DOCUMENTS = 10_000;
const CONCURRENT_DOCUMENTS = 4;
const REPLY_COPIES = 3;

/** The body wins over the URL. */
function parseWanted(json: Json, params: Parameters, now: number): VectorsWanted {
  const body = new JsonFields(json, "termvectors");
  const flag = (name: string, fallback: boolean): boolean => body.boolean(name) ?? params.boolean(name) ?? fallback;
  const doc = body.object("doc");
  const id = body.string("_id") ?? params.string("id");
  const analyzers = new JsonFields(body.object("per_field_analyzer") ?? {}, "per_field_analyzer");
  body.string("_type");
  parseVersionType(body.string("version_type") ?? params.string("version_type"));
  const wanted: VectorsWanted = {
    index: body.string("_index") ?? params.string("index") ?? "",
    id: id ?? "",
    routing: body.string("routing") ?? params.string("routing"),
    version: body.integer("version") ?? params.integer("version"),
    realtime: params.boolean("realtime") ?? true,
    refresh: false,
    preference: params.string("preference"),
    indicesOptions: indicesOptions(params, now),
    artificial: doc && Buffer.from(stringifyJson(doc)),
    fields: body.strings("fields") ?? params.list("fields"),
    analyzers: new Map(
      Object.keys(analyzers.source).map((name) => [name, analyzers.string(name) ?? analyzers.missing(name)]),
    ),
    positions: flag("positions", true),
    offsets: flag("offsets", true),
    payloads: flag("payloads", true),
    termStatistics: flag("term_statistics", false),
    fieldStatistics: flag("field_statistics", true),
    filter: parseFilter(body.object("filter")),
  };
  body.finish();
  if (doc && body.any("_id") !== undefined) throw parsingError("either [id] or [doc] can be specified, but not both!");
  if (!wanted.index) throw validationError("index is missing");
  if (!id && !doc) throw validationError("id or doc is missing");
  return wanted;
}

function parseFilter(json: JsonObject | undefined): VectorsWanted["filter"] {
  if (!json) return undefined;
  const fields = new JsonFields(json, "filter");
  const filter = {
    maxTerms: Math.max(0, fields.integer("max_num_terms") ?? 25),
    minTermFrequency: fields.integer("min_term_freq") ?? 1,
    maxTermFrequency: fields.integer("max_term_freq") ?? Infinity,
    minDocFrequency: fields.integer("min_doc_freq") ?? 1,
    maxDocFrequency: fields.integer("max_doc_freq") ?? Infinity,
    minWordLength: fields.integer("min_word_length") ?? 0,
    maxWordLength: fields.integer("max_word_length") ?? 0,
  };
  fields.finish();
  return filter;
}

function parseMany(json: Json | undefined, params: Parameters, now: number): VectorsWanted[] {
  const body = new JsonFields(json ?? {}, "mtermvectors");
  const shared = body.object("parameters");
  const docs = body.list("docs") ?? [];
  const ids = [...(params.list("ids") ?? []), ...(body.strings("ids") ?? [])];
  body.finish();
  if (docs.length + ids.length === 0) throw validationError("multi term vectors: no documents requested");
  if (docs.length + ids.length > MAX_DOCUMENTS) {
    throw illegalArgument(`An mtermvectors request may name at most [${MAX_DOCUMENTS}] documents`);
  }
  const items = [...docs.map((doc) => new JsonFields(doc, "docs").source), ...ids.map((_id) => ({ _id }))];
  return items.map((item) => parseWanted({ ...shared, ...item }, params, now));
}

export const termVectorsRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_termvectors", "/{index}/_termvectors/{id}"],
    params: PARAMS,
    async handle(request, node) {
      const wanted = parseWanted(request.json() ?? {}, request.params, node.clock.now());
      return { rendered: await asSearchTask(request, node, "tv", (task) => getTermVectors(node, wanted, task)) };
    },
  },
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_mtermvectors", "/{index}/_mtermvectors"],
    params: [...PARAMS, "ids"],
    async handle(request, node) {
      const all = parseMany(request.json(), request.params, node.clock.now());
      const traced = request.params.boolean("error_trace") ?? false;
      const docs: string[] = [];
      const held = node.memory.charge("replies", 0, "mtermvectors");
      await asSearchTask(request, node, "mtv", (task) =>
        forEachLimited(all, CONCURRENT_DOCUMENTS, async (wanted, i) => {
          docs[i] = await getTermVectors(node, wanted, task).catch((error: unknown) => {
            if (task.signal.aborted) throw error;
            return stringifyJson({
              _index: wanted.index,
              _id: wanted.id,
              error: errorJson(TrawlError.from(error), traced),
            });
          });
          growReply(node.memory, held, REPLY_COPIES * docs[i].length, "mtermvectors");
        }),
      ).finally(() => held.release());
      return { rendered: `{"docs":[${docs.join()}]}` };
    },
  },
];
