import { SegmentBuffer } from "../../../../node/engine/segment/segment-buffer.js";
import { ParsedDocument } from "../../../../node/mapping/parsed-document.js";

/** Documents of made-up words, of which a few are common and many are rare. */
export function proseSources(r, count, words = 60, vocabulary = 3000) {
  const word = () => (Math.floor(vocabulary ** r.float()) * 7_654_321).toString(36);
  return Array.from({ length: count }, () =>
    JSON.stringify({ kind: "noté", body: Array.from({ length: words }, word).join(" ") }),
  );
}

/** Documents with values that repeat, values of one shape, and random ones. */
export function logSources(r, count) {
  const hex = () => Array.from({ length: 32 }, () => r.int(0, 15).toString(16)).join("");
  return Array.from({ length: count }, (_, i) => {
    const ip = Array.from({ length: 4 }, () => r.int(0, 255)).join(".");
    const trace = hex();
    return JSON.stringify({
      time: new Date(1_700_000_000_000 + 1000 * i + r.int(0, 5000)).toISOString(),
      level: r.pick(["INFO", "WARN"]),
      client: { ip, tags: ["a", "b"].slice(r.int(0, 2)) },
      trace,
      message: `the "request" ${trace} took ${r.int(1, 999)} ms`,
    });
  });
}

/** A segment that only stores its documents. */
export function writeSources(disk, path, sources, codec, previous) {
  const buffer = new SegmentBuffer();
  const parsed = new ParsedDocument();
  sources.forEach((text, seqNo) => {
    const source = Buffer.from(text);
    parsed.reset(source);
    buffer.add(parsed, { id: String(seqNo), routing: undefined, version: 1, seqNo, primaryTerm: 1, source });
  });
  buffer.write(disk, path, { codec, sort: [] }, previous);
  buffer.release();
}
