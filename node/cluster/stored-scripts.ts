import { illegalArgument, resourceNotFound } from "../base/errors.js";
import { sumBy } from "../base/sum.js";
import { formatBytes, MIB } from "../base/units.js";
import type { StoredScript, StoredScripts } from "../script/script.js";
import type { ClusterState } from "./cluster-state.js";
import { onceOnlyAction } from "./master-actions.js";
import { defineTable, rowsOf, withRow } from "./tables.js";

/** Without a script, it deletes. */
interface ScriptChange {
  readonly id: string;
  readonly script?: StoredScript;
}

const SCRIPTS = defineTable<StoredScript>("scripts", { global: true });
// Every node holds all of them in memory.
const MAX_SCRIPTS = 10_000;
const MAX_TOTAL_LENGTH = 8 * MIB;

export const changeScript = onceOnlyAction<ScriptChange>("change-script");

export function storedScripts(state: ClusterState): StoredScripts {
  return rowsOf(state, SCRIPTS);
}

/** Those whose ids a request's JSON may name, to send along with it. Nothing if there are none. */
export function mentionedScripts(state: ClusterState, text: string): StoredScripts | undefined {
  const stored = storedScripts(state);
  if (stored.size === 0) return undefined;
  const found = new Map<string, StoredScript>();
  for (const [, json] of text.matchAll(/"id"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){1,512}"|\d+)/gu)) {
    const id = json.startsWith('"') ? (JSON.parse(json) as string) : json;
    const script = stored.get(id);
    if (script) found.set(id, script);
  }
  return found.size > 0 ? found : undefined;
}

export function applyScriptChange(state: ClusterState, { id, script }: ScriptChange): ClusterState {
  if (!script && !storedScripts(state).has(id)) {
    throw resourceNotFound(`stored script [${id}] does not exist and cannot be deleted`);
  }
  const next = withRow(state, SCRIPTS, id, script);
  const all = [...storedScripts(next).values()];
  if (all.length > MAX_SCRIPTS || sumBy(all, ({ source }) => source.length) > MAX_TOTAL_LENGTH) {
    throw illegalArgument(
      `there may be at most [${MAX_SCRIPTS}] stored scripts, of [${formatBytes(MAX_TOTAL_LENGTH)}] together`,
    );
  }
  return next;
}
