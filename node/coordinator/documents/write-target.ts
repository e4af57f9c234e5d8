import { TrawlError, indexNotFound } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { documentRouting, resolveWriteIndex, type DocumentTarget } from "../../cluster/index-resolver.js";
import { askMaster, createIndex } from "../../cluster/master-actions.js";
import { winningTemplate } from "../../cluster/metadata/compose-index.js";
import { requiresRouting, routingMissing } from "../../cluster/routing.js";
import { needing } from "../caller.js";
import type { NodeServices } from "../node-services.js";
import { checkStreamWrite } from "./stream-rules.js";
import type { Creation, WriteAction } from "./write-action.js";

/** The index behind a name, if there is one. Throws if it takes no writes. */
export function findWriteTarget(node: NodeServices, name: string): DocumentTarget | undefined {
  const { cluster, clock } = needing(node, "some_write");
  const target = resolveWriteIndex(cluster.state, resolveDateMathName(name, clock.now()));
  if (target) checkBlocks(cluster.state, target.index, "write");
  return target;
}

/** Creates the index or data stream for a first write, if `action.auto_create_index` allows. */
export async function createWriteTarget(
  node: NodeServices,
  providedName: string,
  creation: Creation,
): Promise<DocumentTarget | undefined> {
  const name = resolveDateMathName(providedName, node.clock.now());
  if (creation === "stream" && !winningTemplate(node.cluster.state, name)?.[1].dataStream) return undefined;
  node.caller?.requireIndex("auto_configure", name);
  await askMaster(node, createIndex, { name, providedName, auto: true });
  return findWriteTarget(node, name);
}

/** Throws unless there is a target, of the kind that the write insists on, and it takes such a write. */
export function checkTarget(target: DocumentTarget | undefined, name: string, action: WriteAction): DocumentTarget {
  const { requireAlias, requireDataStream } = action.modifiers;
  if (action.kind !== "delete") {
    if (requireAlias && !target?.alias) throw notAsRequired(name, "require_alias", "an alias");
    if (requireDataStream && !target?.stream) throw notAsRequired(name, "require_data_stream", "a data stream");
  }
  if (!target) throw indexNotFound(name);
  if (target.index.dataStream !== undefined) checkStreamWrite(target, action);
  return target;
}

function notAsRequired(name: string, flag: string, kind: string): TrawlError {
  const { type, message, details } = indexNotFound(name);
  const reason = `${message} and [${flag}] request flag is [true] and [${name}] is not ${kind}`;
  return new TrawlError(404, type, reason, details);
}

/** The routing value of a read or write, once the alias and the mapping have had their say. */
export function routingFor(target: DocumentTarget, id: string, requested: string | undefined): string | undefined {
  const routing = documentRouting(target, requested);
  if (routing === undefined && requiresRouting(target.index)) throw routingMissing(target.index, id);
  return routing;
}
