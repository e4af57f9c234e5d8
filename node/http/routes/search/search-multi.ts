import { growReply } from "../../../base/admission/reply-room.js";
import { illegalArgument, TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseJson, stringifyJson } from "../../../base/json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { expandTemplate } from "../../../coordinator/scripts/render-template.js";
import { NO_TEMPLATE } from "../../../coordinator/scripts/script-tasks.js";
import { forEachLimited } from "../../../coordinator/search/for-each-limited.js";
import { responsePieces } from "../../../coordinator/search/render-response.js";
import { search, type Search } from "../../../coordinator/search/search.js";
import { positiveParameter } from "../../checked-parameters.js";
import { errorJson } from "../../error-trace.js";
import { UrlParameters } from "../../parameters.js";
import type { Parameters, RestRequest, Route } from "../../route.js";
import { bodyOverrides, EXECUTION_PARAMS, INERT_PARAMS, searchByUrl, SELECTION_PARAMS } from "./search-parameters.js";
import { asSearchTask } from "./search-task.js";

const NEWLINE = 0x0a;
const MAX_SEARCHES = 10_000;
const MAX_HEADER_BYTES = 64 * 1024;
const SEARCHES_PER_WORKER = 2;
/** Small pieces are joined before they are written, and each is an object until then. */
const REPLY_COPIES = 2;
const PIECE_BYTES = 100;

/** What a header line may say. The URL gives the defaults. */
const HEADER_KEYS = ["index", ...SELECTION_PARAMS, ...EXECUTION_PARAMS, ...INERT_PARAMS];

const SUCCESS = Buffer.from(',"status":200}');
const COMMA = Buffer.from(",");

/** Pairs of a header and a body. A blank line stands for an empty object. */
function splitPairs(body: Buffer): [header: Buffer, body: Buffer][] {
  if (body.length > 0 && body.at(-1) !== NEWLINE) {
    throw illegalArgument("The msearch request must be terminated by a newline [\\n]");
  }
  const pairs: [Buffer, Buffer][] = [];
  for (let start = 0; start < body.length;) {
    const headerEnd = body.indexOf(NEWLINE, start);
    const bodyEnd = body.indexOf(NEWLINE, headerEnd + 1);
    const header = body.subarray(start, headerEnd);
    if (bodyEnd < 0 && header.toString().trim() === "") break;
    if (bodyEnd < 0) throw illegalArgument("The last header line of the msearch request has no search after it");
    if (pairs.push([header, body.subarray(headerEnd + 1, bodyEnd)]) > MAX_SEARCHES) {
      throw illegalArgument(`An msearch request may hold at most [${MAX_SEARCHES}] searches`);
    }
    start = bodyEnd + 1;
  }
  if (pairs.length === 0) throw validationError("no requests added");
  return pairs;
}

function headerParameters(line: Buffer, url: Parameters): Parameters {
  if (line.length > MAX_HEADER_BYTES)
    throw illegalArgument(`An msearch header may be at most [${MAX_HEADER_BYTES}] bytes`);
  const text = line.toString().trim();
  const header = new JsonFields(text === "" ? {} : parseJson(text), "msearch header", illegalArgument);
  const values = new Map<string, string>();
  for (const key of HEADER_KEYS) {
    const given = header.strings(key) ?? (key === "index" ? header.strings("indices") : undefined);
    const value = given?.join(",") ?? url.string(key);
    if (value !== undefined) values.set(key, value);
  }
  header.any("type");
  header.finish();
  return new UrlParameters(values);
}

function parseSearches({ body, params }: RestRequest, now: number): Search[] {
  const overrides = bodyOverrides(params);
  return splitPairs(body).map(([header, text]) => {
    const options = headerParameters(header, params);
    const source = { api: "search", body: text.toString(), overrides } as const;
    return searchByUrl(options, now, { source });
  });
}

async function answer(node: NodeServices, request: Search, url: Parameters, templated: boolean): Promise<Uint8Array[]> {
  const totalAsInteger = url.boolean("rest_total_hits_as_int") ?? false;
  try {
    const source = templated ? await expandTemplate(node, request.source, request.task!.signal) : request.source;
    return [...responsePieces(await search(node, { ...request, source }), totalAsInteger), SUCCESS];
  } catch (thrown) {
    if (request.task?.signal.aborted) throw thrown;
    const error = TrawlError.from(thrown);
    // For these two, Elasticsearch refuses the whole request.
    if (templated && error.message.includes(NO_TEMPLATE)) throw error;
    if (!templated && error.message.startsWith("[rest_total_hits_as_int]")) throw error;
    if (error.status === 500) node.logger.error({ err: error }, "search failed");
    return [
      Buffer.from(
        stringifyJson({ error: errorJson(error, url.boolean("error_trace") ?? false), status: error.status }),
      ),
    ];
  }
}

function multiSearchRoute(templated: boolean): Route {
  return {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["", "/{index}", "/{index}/{type}"].map((prefix) => `${prefix}/_msearch${templated ? "/template" : ""}`),
    params: [...HEADER_KEYS, "typed_keys", "rest_total_hits_as_int", "max_concurrent_searches"],
    async handle(request, node) {
      const { params } = request;
      const startedAt = node.clock.elapsed();
      // More would only lengthen the workers' queue, ahead of other clients' searches.
      const useful = SEARCHES_PER_WORKER * node.workers.workers.length * node.cluster.state.nodes.size;
      const limit = Math.min(useful, positiveParameter(params, "max_concurrent_searches") ?? useful);
      const responses: Uint8Array[][] = [];
      const held = node.memory.charge("replies", 0, "msearch");
      await asSearchTask(request, node, "msearch", (task) =>
        forEachLimited(parseSearches(request, node.clock.now()), limit, async (each, i) => {
          responses[i] = await answer(node, { ...each, task }, params, templated);
          const bytes = responses[i].reduce((sum, { length }) => sum + REPLY_COPIES * length + PIECE_BYTES, 0);
          growReply(node.memory, held, bytes, "msearch");
        }),
      ).finally(() => held.release());
      const head = Buffer.from(`{"took":${Math.floor(node.clock.elapsed() - startedAt)},"responses":[`);
      const pieces = responses.flatMap((response, i) => (i === 0 ? response : [COMMA, ...response]));
      return { rendered: [head, ...pieces, Buffer.from("]}")] };
    },
  };
}

export const multiSearchRoutes: Route[] = [multiSearchRoute(false), multiSearchRoute(true)];
