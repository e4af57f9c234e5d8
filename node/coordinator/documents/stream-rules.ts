/** A data stream is only appended to. What it holds can be changed through the index that holds it. */
import { illegalArgument } from "../../base/errors.js";
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import type { WriteAction } from "./write-action.js";

export function checkStreamWrite({ index, stream }: DocumentTarget, { kind, routing, modifiers }: WriteAction): void {
  if (stream) {
    if (kind !== "create")
      throw illegalArgument("only write ops with an op_type of create are allowed in data streams");
    if (!routing || stream.allowCustomRouting) return;
    throw illegalArgument(
      `index request targeting data stream [${index.dataStream}] specifies a custom routing but the ` +
        "[allow_custom_routing] setting was not enabled in the data stream's template.",
    );
  }
  if (kind === "create" || (kind === "index" && modifiers.ifSeqNo === undefined)) {
    const what = kind === "create" ? "op_type=create" : "op_type=index and no if_primary_term and if_seq_no set";
    throw illegalArgument(
      `index request with ${what} targeting backing indices is disallowed, target corresponding data stream ` +
        `[${index.dataStream}] instead`,
    );
  }
}
