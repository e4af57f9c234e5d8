/** Compiling, trying out and rendering scripts. Each may take long, so it runs on a search worker. */
import { defineAction } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import { illegalArgument, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { parseJson, stringifyKeepingReals, type JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { compileMapping } from "../../mapping/compile-mapping.js";
import { compileScript } from "../../script/compile-script.js";
import { bounded, readValue, writeValue } from "../../script/json-values.js";
import { compileTemplate } from "../../script/mustache.js";
import { findStoredScript, sourceText, type Script, type StoredScripts } from "../../script/script.js";
import { double, toText } from "../../script/values.js";
import { currentBudget } from "../../search/query-budget.js";
import { UnindexedDocument } from "../../search/scripts/script-document.js";
import type { TaskGuard } from "../../shards/search/task-guard.js";
import { scriptContext } from "./script-contexts.js";

interface Flagged {
  readonly flag: number;
}

interface Check extends Flagged {
  readonly script: Script;
  readonly context: string;
}

interface Trial extends Check {
  readonly setup?: { readonly document: JsonObject; readonly mapping: JsonObject; readonly settings: Settings };
}

interface TemplateRequest extends Flagged {
  readonly body: string;
  /** From the URL. */
  readonly id: string | undefined;
  readonly scripts: StoredScripts | undefined;
}

export interface RenderedTemplate {
  readonly text: string;
  /** `explain` and `profile`, if they are set. */
  readonly options: JsonObject;
}

export const NO_TEMPLATE = "template is missing";
const PARSED_PER_CHARACTER = 32;

export const checkScriptTask = defineAction<Check, void>("script/check");
/** Answers with the result as JSON. */
export const tryScriptTask = defineAction<Trial, string>("script/try");
export const renderTemplateTask = defineAction<TemplateRequest, RenderedTemplate>("script/render");

export function serveScriptTasks(channel: Channel, guard: TaskGuard): void {
  channel.handle(checkScriptTask, (task) => guard.run(task.flag, () => checkScript(task)));
  channel.handle(tryScriptTask, (task) => guard.run(task.flag, () => tryScript(task)));
  channel.handle(renderTemplateTask, (task) => guard.run(task.flag, () => renderTemplate(task)));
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
  const options = Object.fromEntries(["explain", "profile"].filter((key) => fields.boolean(key)).map((key) => [key, true]));
  fields.finish();
  const stored = id === undefined ? undefined : findStoredScript(scripts, id);
  if (stored && stored.lang !== "mustache") throw illegalArgument(`the stored script [${id}] is not a mustache template`);
  const source = stored?.source ?? sourceText(inline ?? "");
  if (source === "") throw validationError(NO_TEMPLATE);
  const text = compileTemplate(source, "json")(params);
  currentBudget().hold(PARSED_PER_CHARACTER * text.length);
  parseJson(text);
  return { text, options };
}
