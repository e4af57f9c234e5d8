import { TrawlError, indexNotFound } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { documentRouting, resolveWriteIndex, type DocumentTarget } from "../../cluster/index-resolver.js";
import { askMaster, createIndex } from "../../cluster/master-actions.js";
import { requiresRouting, routingMissing } from "../../cluster/routing.js";
import { needing } from "../caller.js";
import type { NodeServices } from "../node-services.js";
import type { WriteAction } from "./write-action.js";

/** The index behind a name, if there is one. Throws if it takes no writes. */
export function findWriteTarget(node: NodeServices, name: string): DocumentTarget | undefined {
  const { cluster, clock } = needing(node, "some_write");
  const target = resolveWriteIndex(cluster.state, resolveDateMathName(name, clock.now()));
  if (target) checkBlocks(cluster.state, target.index, "write");
  return target;
}

/** Creates the index for a first write, if `action.auto_create_index` allows. */
export async function createWriteTarget(node: NodeServices, providedName: string): Promise<DocumentTarget | undefined> {
  const name = resolveDateMathName(providedName, node.clock.now());
  node.caller?.requireIndex("auto_configure", name);
  await askMaster(node, createIndex, { name, providedName, auto: true });
  return findWriteTarget(node, name);
}

/** Throws unless there is a target, and it is an alias if the write insists on one. */
export function checkTarget(target: DocumentTarget | undefined, name: string, action: WriteAction): DocumentTarget {
  if (action.modifiers.requireAlias && action.kind !== "delete" && !target?.alias) {
    const { type, message, details } = indexNotFound(name);
    const reason = `${message} and [require_alias] request flag is [true] and [${name}] is not an alias`;
    throw new TrawlError(404, type, reason, details);
  }
  if (!target) throw indexNotFound(name);
  return target;
}

/** The routing value of a read or write, once the alias and the mapping have had their say. */
export function routingFor(target: DocumentTarget, id: string, requested: string | undefined): string | undefined {
  const routing = documentRouting(target, requested);
  if (routing === undefined && requiresRouting(target.index)) throw routingMissing(target.index, id);
  return routing;
}
