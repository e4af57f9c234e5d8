import { isDeepStrictEqual } from "node:util";
import { decodeMessage, encodeMessage } from "../../../node/transport/codec.js";
import { mutateBytes } from "../mutate.js";
import { accepts, type Target } from "../target.js";

const PLAIN = ["request", 7, "search/query", { source: { body: '{"size":1}' }, n: [1.5, -0, 2n ** 70n, null] }];
const FRAMES = [
  PLAIN,
  ["hello", { from: { clusterName: "c", nodeId: "n", incarnation: "i" }, to: undefined, lane: "data" }],
  ["response", 7, { json: Buffer.from("abc"), ends: Int32Array.of(1, 3), by: new Map([[1, new Set(["\ud800"])]]) }],
  ["failure", 7, JSON.parse('{"status":400,"__proto__":{"type":"x"}}')],
].map((message) => encodeMessage(message));

/** A connection closes on whatever the decoder throws. It must not hang, swell, or spoil the frames that follow. */
export const frames: Target<Buffer> = {
  cases: 1000,
  generate(random) {
    const frame = mutateBytes(random, random.pick(FRAMES));
    if (frame.length > 5 && random.chance(0.5)) frame.writeUInt32LE(frame.length - 5, 1);
    return frame;
  },
  check(frame) {
    const before = process.memoryUsage.rss();
    const accepted = accepts(
      () => decodeMessage(frame),
      (error) => error instanceof Error,
    );
    const grown = process.memoryUsage.rss() - before;
    if (grown > 2 ** 26) throw new Error(`decoding took ${grown} bytes`);
    if (!isDeepStrictEqual(decodeMessage(FRAMES[0]), PLAIN)) throw new Error("the next frame was decoded wrongly");
    return accepted;
  },
};
