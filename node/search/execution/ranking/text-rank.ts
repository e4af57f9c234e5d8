/** Ranks are numbers, so a text that no dictionary holds is its bytes, padded to one length and followed by their count. */
import { illegalArgument } from "../../../base/errors.js";

const MAX_TEXT_BYTES = 512;

export function textRank(bytes: Uint8Array): bigint {
  if (bytes.length > MAX_TEXT_BYTES)
    throw illegalArgument(`this sort value may have at most [${MAX_TEXT_BYTES}] bytes`);
  const padding = BigInt(8 * (MAX_TEXT_BYTES - bytes.length + 2));
  return (BigInt(`0x0${Buffer.from(bytes).toString("hex")}`) << padding) | BigInt(bytes.length);
}

/** The rank may be that of a descending order. */
export function rankText(rank: bigint): Uint8Array {
  const bytes = Buffer.from((rank < 0n ? -rank : rank).toString(16).padStart(2 * (MAX_TEXT_BYTES + 2), "0"), "hex");
  return new Uint8Array(bytes.subarray(0, bytes.readUInt16BE(MAX_TEXT_BYTES)));
}
