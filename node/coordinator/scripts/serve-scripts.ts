import type { Channel } from "../../base/channel.js";
import { illegalArgument, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { parseJson, stringifyKeepingReals } from "../../base/json.js";
import { compileMapping } from "../../mapping/compile-mapping.js";
import { compileScript } from "../../script/compile-script.js";
import { bounded, readValue, writeValue } from "../../script/json-values.js";
import { compileTemplate } from "../../script/mustache.js";
import { findStoredScript, sourceText } from "../../script/script.js";
import { double, toText } from "../../script/values.js";
import { currentBudget } from "../../search/query-budget.js";
import { UnindexedDocument } from "../../search/scripts/script-document.js";
import type { TaskGuard } from "../../shards/search/task-guard.js";
import { SCRIPT_CONTEXTS, scriptContext } from "./script-contexts.js";
import { checkScriptTask, listContextsTask, NO_TEMPLATE, renderTemplateTask, tryScriptTask } from "./script-tasks.js";
import type { Check, RenderedTemplate, TemplateRequest, Trial } from "./script-tasks.js";

const PARSED_PER_CHARACTER = 32;

export function serveScriptTasks(channel: Channel, guard: TaskGuard): void {
  channel.handle(checkScriptTask, (task) => guard.run(task.flag, () => checkScript(task)));
  channel.handle(tryScriptTask, (task) => guard.run(task.flag, () => tryScript(task)));
  channel.handle(renderTemplateTask, (task) => guard.run(task.flag, () => renderTemplate(task)));
  channel.handle(listContextsTask, () =>
    [...SCRIPT_CONTEXTS.keys()].sort().map((name) => {
      const { variables, returns = "def" } = scriptContext(name);
      const params = ["params", ...variables].map((variable) => ({ type: "def", name: variable }));
      return { name, methods: [{ name: "execute", return_type: returns, params }] };
    }),
  );
}

function checkScript({ script, context }: Check): void {
  if (script.lang === "mustache") compileTemplate(script.source, "json");
  else compileScript(script, scriptContext(context));
}

function tryScript({ script, context, setup }: Trial): string {
  const compiled = compileScript(script, scriptContext(context), (bytes) => currentBudget().expect(bytes));
  if (!setup) {
    const result = compiled.run([]);
    return JSON.stringify(bounded(() => toText(result)));
  }
  const doc = new UnindexedDocument(compileMapping(setup.mapping, setup.settings), setup.document);
  return writeValue(compiled.run([doc, double(0)]));
}

function renderTemplate({ body, id: idInUrl, scripts }: TemplateRequest): RenderedTemplate {
  currentBudget().hold(PARSED_PER_CHARACTER * body.length);
  const fields = new JsonFields(body.trim() === "" ? {} : parseJson(body), "search_template");
  const inline = fields.any("source") ?? fields.any("inline");
  const id = fields.string("id") ?? idInUrl;
  const params = readValue(stringifyKeepingReals(fields.object("params") ?? {}));
  const options = Object.fromEntries(
    ["explain", "profile"].filter((key) => fields.boolean(key)).map((key) => [key, true]),
  );
  fields.finish();
  const stored = id === undefined ? undefined : findStoredScript(scripts, id);
  if (stored && stored.lang !== "mustache")
    throw illegalArgument(`the stored script [${id}] is not a mustache template`);
  const source = stored?.source ?? sourceText(inline ?? "");
  if (source === "") throw validationError(NO_TEMPLATE);
  const text = compileTemplate(source, "json")(params);
  currentBudget().hold(PARSED_PER_CHARACTER * text.length);
  parseJson(text);
  return { text, options };
}
