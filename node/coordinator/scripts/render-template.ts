import { mentionedScripts } from "../../cluster/stored-scripts.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { NodeServices } from "../node-services.js";
import { renderTemplateTask, type RenderedTemplate } from "./script-tasks.js";

/** `body` holds a template's `source` or `id`, and its `params`. The result is known to be JSON. */
export function renderTemplate(
  node: NodeServices,
  body: string,
  signal: AbortSignal,
  id?: string,
): Promise<RenderedTemplate> {
  const scripts = mentionedScripts(node.cluster.state, id === undefined ? body : JSON.stringify({ id }) + body);
  return node.searches.run({ signal }, (worker, flag) => worker.call(renderTemplateTask, { body, id, scripts, flag }));
}

/** The search that a template stands for. */
export async function expandTemplate(
  node: NodeServices,
  source: SearchSource,
  signal: AbortSignal,
): Promise<SearchSource> {
  const { text, options } = await renderTemplate(node, source.body, signal);
  return { ...source, body: text, overrides: { ...options, ...source.overrides } };
}
