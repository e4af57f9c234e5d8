/** Compiling, trying out and rendering scripts. Each may take long, so it runs on a search worker. */
import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { Script, StoredScripts } from "../../script/script.js";

interface Flagged {
  readonly flag: number;
}

export interface Check extends Flagged {
  readonly script: Script;
  readonly context: string;
}

export interface Trial extends Check {
  readonly setup?: { readonly document: JsonObject; readonly mapping: JsonObject; readonly settings: Settings };
}

export interface TemplateRequest extends Flagged {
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

export const checkScriptTask = defineAction<Check, void>("script/check");
/** Answers with the result as JSON. */
export const tryScriptTask = defineAction<Trial, string>("script/try");
export const renderTemplateTask = defineAction<TemplateRequest, RenderedTemplate>("script/render");

export const listContextsTask = defineAction<undefined, (JsonObject & { name: string })[]>("script/contexts");
