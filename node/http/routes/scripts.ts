import { illegalArgument, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, parseJson, type Json, type JsonObject } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { resolveSingleIndex } from "../../cluster/index-resolver.js";
import { askMaster } from "../../cluster/master-actions.js";
import { changeScript, storedScripts } from "../../cluster/stored-scripts.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { renderTemplate } from "../../coordinator/scripts/render-template.js";
import { checkScriptTask, listContextsTask, tryScriptTask } from "../../coordinator/scripts/script-tasks.js";
import { checkScriptSize, parseScript, sourceText, type StoredScript } from "../../script/script.js";
import { MASTER_PARAMS, masterTimeout } from "../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../route.js";
import { requiredBody } from "../write-parameters.js";

const MAX_ID_LENGTH = 512;
/** These bodies are parsed on the main thread. */
const MAX_BODY_BYTES = MIB;

function bodyFields(request: RestRequest, owner: string): JsonFields {
  const body = requiredBody(request);
  if (body.length > MAX_BODY_BYTES) throw illegalArgument(`[${owner}] may have at most [${MAX_BODY_BYTES}] bytes`);
  return new JsonFields(parseJson(body), owner);
}

function parseStoredScript(json: Json): StoredScript {
  const fields = new JsonFields(json, "stored script source");
  const lang = fields.string("lang");
  const given = fields.any("source") ?? fields.any("code");
  const options = fields.object("options");
  // Elasticsearch takes these, and does not keep them.
  fields.object("params");
  fields.finish();
  if (!lang) throw illegalArgument("must specify lang for stored script");
  if (!given) throw illegalArgument("must specify source for stored script");
  if (lang !== "painless" && lang !== "mustache")
    throw illegalArgument(`unable to put stored script with unsupported lang [${lang}]`);
  if (Object.keys(options ?? {}).some((key) => key !== "content_type"))
    throw illegalArgument("illegal compiler options specified");
  const source = sourceText(given);
  checkScriptSize(source);
  return isObject(given)
    ? { lang, source, options: { content_type: "application/json;charset=utf-8" } }
    : { lang, source };
}

async function putScript(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params, signal } = request;
  const id = params.string("id")!;
  if (id.includes("#")) throw validationError("id cannot contain '#' for stored script");
  if (id.length > MAX_ID_LENGTH) throw validationError(`id may have at most [${MAX_ID_LENGTH}] characters`);
  const fields = bodyFields(request, "stored script");
  const script = parseStoredScript(fields.any("script") ?? fields.missing("script"));
  fields.finish();
  const context = params.string("context");
  if (context !== undefined) {
    const check = { script: { ...script, id, params: "{}" }, context };
    await node.searches.run({ signal }, (worker, flag) => worker.call(checkScriptTask, { ...check, flag }));
  }
  await askMaster(node, changeScript, { id, script }, masterTimeout(params));
  return ACKNOWLEDGED;
}

async function executeScript(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const fields = bodyFields(request, "painless_execute_request");
  const json = fields.any("script") ?? fields.missing("script");
  if (isObject(json) && json.id !== undefined) throw validationError("only inline scripts are supported");
  const script = parseScript(json);
  const context = fields.choice("context", ["painless_test", "filter", "score"]) ?? "painless_test";
  const given = new JsonFields(fields.object("context_setup") ?? {}, "context_setup");
  const [name, document] = [given.string("index"), given.object("document")];
  fields.finish();
  given.finish();
  let setup;
  if (context !== "painless_test") {
    if (name === undefined) throw validationError("index is a required parameter for current context");
    if (!document) throw validationError("document is a required parameter for current context");
    if (node.caller?.isRestricted) node.caller.requireIndex("read", name);
    const { mapping, settings } = resolveSingleIndex(node.cluster.state, name).index;
    setup = { document, mapping, settings };
  }
  const trial = { script, context, setup };
  const result = await node.searches.run({ signal: request.signal }, (worker, flag) =>
    worker.call(tryScriptTask, { ...trial, flag }),
  );
  return { rendered: `{"result":${result}}` };
}

function listContexts({ workers }: NodeServices): Promise<(JsonObject & { name: string })[]> {
  return workers.run((worker) => worker.call(listContextsTask, undefined));
}

export const scriptRoutes: Route[] = [
  {
    methods: ["PUT", "POST"],
    privilege: "cluster:manage",
    paths: ["/_scripts/{id}", "/_scripts/{id}/{context}"],
    params: [...MASTER_PARAMS, "context"],
    handle: putScript,
  },
  {
    methods: ["GET"],
    privilege: "cluster:manage",
    paths: ["/_scripts/{id}"],
    params: MASTER_PARAMS,
    handle({ params }, { cluster }) {
      const id = params.string("id")!;
      const script = storedScripts(cluster.state).get(id);
      return {
        status: script ? 200 : 404,
        json: { _id: id, found: script !== undefined, script: script && { ...script } },
      };
    },
  },
  {
    methods: ["DELETE"],
    privilege: "cluster:manage",
    paths: ["/_scripts/{id}"],
    params: MASTER_PARAMS,
    async handle({ params }, node) {
      await askMaster(node, changeScript, { id: params.string("id")! }, masterTimeout(params));
      return ACKNOWLEDGED;
    },
  },
  {
    methods: ["GET", "POST"],
    privilege: "cluster:manage",
    share: "search",
    paths: ["/_scripts/painless/_execute"],
    handle: executeScript,
  },
  {
    methods: ["GET"],
    privilege: "cluster:manage",
    paths: ["/_script_context"],
    handle: async (_, node) => ({ json: { contexts: await listContexts(node) } }),
  },
  {
    methods: ["GET"],
    privilege: "cluster:manage",
    paths: ["/_script_language"],
    handle: async (_, node) => ({
      json: {
        types_allowed: ["inline", "stored"],
        language_contexts: [
          { language: "mustache", contexts: ["template"] },
          { language: "painless", contexts: (await listContexts(node)).map(({ name }) => name) },
        ],
      },
    }),
  },
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_render/template", "/_render/template/{id}"],
    async handle({ body, signal, params }, node) {
      const { text } = await renderTemplate(node, body.toString(), signal, params.string("id"));
      return { rendered: `{"template_output":${text}}` };
    },
  },
];
