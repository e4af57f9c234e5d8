import { illegalArgument, TrawlError } from "../../base/errors.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { checkClusterBlocks } from "../blocks.js";
import type { ClusterState, IndexDefinition, IndexTemplate } from "../cluster-state.js";
import { streamsOf } from "../data-streams.js";
import type { DeleteTemplates, PutTemplate, TemplateKind } from "../master-actions.js";
import { checkAliasName, nameProblem } from "../names.js";
import { composeIndex, templateLayers, winningTemplate } from "./compose-index.js";

const NOUNS: Record<TemplateKind, string> = {
  legacyTemplates: "index_template",
  componentTemplates: "component template",
  indexTemplates: "index template",
};

function invalidTemplate(name: string, problem: string): TrawlError {
  const reason = `index_template [${name}] invalid, cause [${problem}]`;
  return new TrawlError(400, "invalid_index_template_exception", reason);
}

/** A template is checked by composing an index from it, so that the fault shows now and not at some first write. */
export function addTemplate(state: ClusterState, request: PutTemplate): ClusterState {
  const { kind, name, template } = request;
  checkClusterBlocks(state, "metadata_write");
  if (request.createOnly && state[kind].has(name)) throw illegalArgument(`${NOUNS[kind]} [${name}] already exists`);
  checkNames(name, "patterns" in template ? template.patterns : []);
  const next: ClusterState = { ...state, [kind]: new Map<string, unknown>(state[kind]).set(name, template) };
  if (request.kind === "indexTemplates") checkIndexTemplate(next, name, request.template);
  else checkLayers([request.template.definition]);
  if (kind === "componentTemplates") {
    for (const [userName, user] of next.indexTemplates) {
      if (user.composedOf.includes(name)) checkComposition(next, userName, user);
    }
  }
  const orphans = orphanedStreams(state, next);
  if (orphans.length === 0) return next;
  throw illegalArgument(
    `composable template [${name}] would cause data streams [${orphans.join(", ")}] to no longer match a data stream template`,
  );
}

/** A stream needs its template at every rollover. */
function orphanedStreams(before: ClusterState, after: ClusterState): string[] {
  if (before.indexTemplates === after.indexTemplates) return [];
  const isCovered = (state: ClusterState, name: string): boolean => !!winningTemplate(state, name)?.[1].dataStream;
  return [...streamsOf(before).keys()].filter((name) => !isCovered(after, name) && isCovered(before, name));
}

function checkNames(name: string, patterns: readonly string[]): void {
  if (/[ ,#*]|^_/.test(name))
    throw invalidTemplate(name, "name must not contain ' ', ',', '#' or '*', or start with '_'");
  if (name !== name.toLowerCase()) throw invalidTemplate(name, "name must be lower cased");
  for (const pattern of patterns) {
    const problem = nameProblem(pattern.replaceAll("*", "x"));
    if (problem) throw invalidTemplate(name, `index_pattern [${pattern}] ${problem}`);
  }
}

function checkLayers(layers: readonly IndexDefinition[]): void {
  for (const alias of composeIndex("index", layers).aliases.keys()) checkAliasName(alias);
}

function checkIndexTemplate(state: ClusterState, name: string, template: IndexTemplate): void {
  const missing = template.composedOf.filter(
    (component) => !state.componentTemplates.has(component) && !template.optionalComponents?.includes(component),
  );
  if (missing.length > 0) {
    throw invalidTemplate(
      name,
      `index template [${name}] specifies component templates [${missing.join(", ")}] that do not exist`,
    );
  }
  const priority = template.priority ?? 0;
  const rivals = overlapping(state.indexTemplates, template.patterns).filter(
    ([rivalName, rival]) => rivalName !== name && (rival.priority ?? 0) === priority,
  );
  if (rivals.length > 0) {
    throw illegalArgument(
      `index template [${name}] has index patterns [${template.patterns.join(", ")}] matching patterns from existing ` +
        `templates [${rivals.map(([rivalName]) => rivalName).join(",")}] that have the same priority [${priority}], ` +
        "multiple index templates may not match during index creation, please use a different priority",
    );
  }
  checkComposition(state, name, template);
}

function checkComposition(state: ClusterState, name: string, template: IndexTemplate): void {
  try {
    checkLayers(templateLayers(state, template));
  } catch (thrown) {
    const error = TrawlError.from(thrown);
    if (error.status !== 400) throw error;
    throw illegalArgument(
      `composable template [${name}] template after composition is invalid: ${error.message}`,
      error,
    );
  }
}

/** The templates that could match the same index as one of `patterns`. */
export function overlapping<Template extends { readonly patterns: readonly string[] }>(
  templates: ReadonlyMap<string, Template>,
  patterns: readonly string[],
): [string, Template][] {
  return [...templates].filter(([, other]) => other.patterns.some((a) => patterns.some((b) => patternsOverlap(a, b))));
}

/** Where both have a `*`, each can swallow the other's middle, so only the ends can clash. */
export function patternsOverlap(a: string, b: string): boolean {
  if (!a.includes("*")) return matchesWildcard(b, a);
  if (!b.includes("*")) return matchesWildcard(a, b);
  const [startA, startB] = [a, b].map((pattern) => pattern.slice(0, pattern.indexOf("*")));
  const [endA, endB] = [a, b].map((pattern) => pattern.slice(pattern.lastIndexOf("*") + 1));
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

export function removeTemplates(state: ClusterState, { kind, patterns }: DeleteTemplates): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const remaining = new Map<string, unknown>(state[kind]);
  for (const pattern of patterns) {
    const names = [...state[kind].keys()].filter((name) => matchesWildcard(pattern, name));
    if (names.length === 0 && pattern !== "*") {
      throw new TrawlError(
        404,
        "index_template_missing_exception",
        `${kind === "componentTemplates" ? NOUNS[kind] : "index_template"} [${pattern}] missing`,
      );
    }
    if (kind === "componentTemplates") checkUnused(state, names);
    for (const name of names) remaining.delete(name);
  }
  const next = remaining.size === state[kind].size ? state : { ...state, [kind]: remaining };
  const orphans = orphanedStreams(state, next);
  if (orphans.length === 0) return next;
  throw illegalArgument(
    `unable to remove composable templates [${patterns.join(", ")}] as they are in use by a data streams [${orphans.join(", ")}]`,
  );
}

function checkUnused(state: ClusterState, components: readonly string[]): void {
  const users = [...state.indexTemplates].filter(([, { composedOf, optionalComponents }]) =>
    components.some((name) => composedOf.includes(name) && !optionalComponents?.includes(name)),
  );
  if (users.length === 0) return;
  throw illegalArgument(
    `component templates [${components.join(", ")}] cannot be removed as they are still in use by index templates ` +
      `[${users.map(([name]) => name).join(", ")}]`,
  );
}
