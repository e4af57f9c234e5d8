import { TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { resolveWriteIndex } from "../../cluster/index-resolver.js";
import { layersForIndex } from "../../cluster/metadata/compose-index.js";
import { NO_PIPELINE } from "../../cluster/pipelines.js";
import { unrestricted } from "../caller.js";
import { permittedWrites } from "../documents/write-privileges.js";
import type { NodeServices } from "../node-services.js";
import type { IndexPipelines } from "./ingest-tasks.js";

/** The last layer that has a setting decides it. */
export function pipelinesIn(...layers: readonly (Settings | undefined)[]): IndexPipelines {
  const read = (name: string): string | undefined => {
    const value = layers.findLast((layer) => layer?.[name] !== undefined)?.[name];
    return value && value !== NO_PIPELINE ? String(value) : undefined;
  };
  return { default: read("index.default_pipeline"), final: read("index.final_pipeline") };
}

export function hasPipelines(pipelines: IndexPipelines): boolean {
  return (pipelines.default ?? pipelines.final) !== undefined;
}

/** Those of the index that a name leads to, or of the templates for one that does not exist yet. */
export function pipelinesOf(node: NodeServices, providedName: string): IndexPipelines {
  const { state } = unrestricted(node).cluster;
  const now = node.clock.now();
  try {
    const error = node.caller?.isRestricted ? permittedWrites(node.caller, providedName, now).error : undefined;
    if (error) return { error };
    const name = resolveDateMathName(providedName, now);
    const target = resolveWriteIndex(state, name);
    if (target) return pipelinesIn(target.index.settings);
    return pipelinesIn(...layersForIndex(state, name, false).map(({ settings }) => settings));
  } catch (error) {
    return { error: TrawlError.from(error).toData() };
  }
}
