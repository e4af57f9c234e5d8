/** `filter_path` and `pretty` for a reply that is too large for the main thread to go over. */
import { defineAction } from "../base/action.js";
import type { Channel } from "../base/channel.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { KIB } from "../base/units.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { filterPaths } from "./filter-path.js";
import { prettyJson, prettyLength } from "./pretty-json.js";
import type { RestRequest, RestResponse } from "./route.js";

interface Reshaping {
  readonly json: Uint8Array;
  readonly filters: readonly string[] | undefined;
  readonly pretty: boolean;
}

const MAX_INLINE_BYTES = 256 * KIB;

const reshapeTask = defineAction<Reshaping, { json: Uint8Array; pretty: boolean }>("reshape");

/** It never refuses for want of memory, since the request may have been a write, which is done. */
export function reshapeIfLarge(
  reply: RestResponse,
  request: RestRequest,
  node: NodeServices,
): RestResponse | Promise<RestResponse> {
  if (!("rendered" in reply) || reply.mediaType !== undefined) return reply;
  const filters = request.params.list("filter_path");
  const pretty = request.params.boolean("pretty") ?? false;
  if (!filters && !pretty) return reply;
  const pieces = [reply.rendered].flat();
  const length = pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
  if (length <= MAX_INLINE_BYTES || node.workers.workers.length === 0) return reply;
  const held = node.memory.charge("replies", length);
  return node.workers
    .run(async (worker) => {
      if (request.signal.aborted) return { ...reply, reshaped: true };
      held.growAnyway(length);
      const json = Buffer.allocUnsafeSlow(length);
      let at = 0;
      for (const piece of pieces) {
        if (typeof piece !== "string") json.set(piece, at);
        at += typeof piece === "string" ? json.write(piece, at) : piece.length;
      }
      const result = await worker.call(reshapeTask, { json, filters, pretty }, [json.buffer]);
      if (pretty && !result.pretty)
        request.warn("[pretty] was not applied: the node has no memory for so large a reply");
      return { ...reply, rendered: result.json, reshaped: true };
    })
    .finally(() => held.release());
}

export function serveReshaping(main: Channel, memory: MemoryLedger): void {
  main.handle(reshapeTask, ({ json: whole, filters, pretty: wantsPretty }, transfer) => {
    const filtered = filters ? filterPaths(whole, filters) : whole;
    const pretty = wantsPretty && prettyLength(filtered) < memory.availableBytes();
    const shaped = pretty ? prettyJson(filtered) : filtered;
    const json = shaped.length === shaped.buffer.byteLength ? shaped : new Uint8Array(shaped);
    transfer.push(json.buffer as ArrayBuffer);
    return { json, pretty };
  });
}
