import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { localDisk } from "../../../../node/base/local-disk.js";
import { compressRun, type CompressElsewhere } from "../../../../node/engine/segment/early-compression.js";
import { SegmentBuffer } from "../../../../node/engine/segment/segment-buffer.js";
import { openSegment } from "../../../../node/engine/segment/segment-reader.js";
import { allocatedBytes } from "../../../../node/kernels/heap.js";
import { compileMapping } from "../../../../node/mapping/compile-mapping.js";
import { ParsedDocument } from "../../../../node/mapping/parsed-document.js";
import { Random } from "../../../support/random.js";

const OPTIONS = { codec: "default", sort: [] } as const;

test("a segment holds every document, whether its runs came back, were declined, failed or were still away", async () => {
  const random = new Random(1);
  const mapping = compileMapping({ dynamic: false, properties: { parts: { type: "nested" } } }, {});
  const parsed = new ParsedDocument();
  const words = Array.from({ length: 500 }, () => random.int(0, 2 ** 30).toString(36));
  const text = Array.from({ length: 20_000 }, () => random.pick(words)).join(" ");
  const late: (() => void)[] = [];
  let jobs = 0;
  const compress: CompressElsewhere = async (job) => {
    const nth = jobs++;
    if (nth === 1) return undefined;
    if (nth === 3) throw new Error("the thread has stopped");
    if (nth === 5) await new Promise<void>((resolve) => late.push(resolve));
    return compressRun(job);
  };

  const buffer = new SegmentBuffer();
  const written = new Map<number, string>();
  for (let seqNo = 0; seqNo < 2500; seqNo++) {
    const start = random.int(0, 100_000);
    const json = JSON.stringify({ parts: seqNo % 7 ? [] : [{}, {}], text: text.slice(start, start + 4000) });
    const source = Buffer.from(json);
    const document = { id: `id${seqNo}`, routing: undefined, version: 1, seqNo, primaryTerm: 1, source };
    mapping.parseDocument(document, parsed);
    written.set(buffer.add(parsed, document), `id${seqNo} ${json}`);
    if (!buffer.isLarge || seqNo % 20 > 0) continue;
    buffer.compressEarly(OPTIONS, undefined, compress);
    await nextTurn();
  }
  expect(jobs).toBeGreaterThan(7);

  const directory = mkdtempSync(join(tmpdir(), "trawl-early-"));
  try {
    buffer.write(localDisk, join(directory, "a.seg"), OPTIONS);
    buffer.release();
    const before = allocatedBytes();
    late.forEach((resolve) => resolve());
    await nextTurn();
    expect(allocatedBytes()).toBe(before);

    const segment = openSegment(localDisk, join(directory, "a.seg"));
    const differing = [...written].filter(([root, expected]) => {
      const { id, source } = segment.document(root);
      return `${id} ${Buffer.from(source).toString()}` !== expected;
    });
    segment.close();
    expect(differing.map(([root]) => root)).toEqual([]);
  } finally {
    rmSync(directory, { recursive: true });
  }
});
