import { KIB, MIB } from "../../../../node/base/units.js";
import {
  dueMerges,
  forcedMerge,
  liveBytes,
  tidyMerge,
  type MergeCandidate,
  type Run,
} from "../../../../node/engine/merge/merge-policy.js";
import { readWriterSettings } from "../../../../node/engine/writer-settings.js";
import { Random } from "../../../support/random.js";

const LIMITS = readWriterSettings({}).merge;

function segment(sizeBytes: number, deletedShare = 0, merging = false): MergeCandidate {
  return { sizeBytes, docCount: 1000, deletedDocs: 1000 * deletedShare, merging };
}

/** Merges until `next` has nothing more, and returns the bytes written. */
function mergeAll(segments: MergeCandidate[], next: (segments: MergeCandidate[]) => Run | undefined): number {
  let written = 0;
  for (let run; (run = next(segments));) {
    const size = segments.slice(run.start, run.end).reduce((sum, source) => sum + liveBytes(source), 0);
    segments.splice(run.start, run.end - run.start, segment(size));
    written += size;
  }
  return written;
}

function ingest(refreshes: number, meanBytes: number): { segments: MergeCandidate[]; most: number; rewrites: number } {
  const random = new Random(1);
  const segments: MergeCandidate[] = [];
  let [most, added, written] = [0, 0, 0];
  for (let i = 0; i < refreshes; i++) {
    segments.push(segment(meanBytes * (0.5 + random.float())));
    added += segments.at(-1)!.sizeBytes;
    written += mergeAll(segments, (now) => dueMerges(now, LIMITS)[0]);
    most = Math.max(most, segments.length);
  }
  return { segments, most, rewrites: written / added };
}

test("a heavy load rewrites each byte at most twice, into segments no larger than the target", () => {
  const { segments, rewrites } = ingest(1000, 12 * MIB);
  expect(rewrites).toBeLessThanOrEqual(2);
  expect(Math.max(...segments.map(liveBytes))).toBeLessThanOrEqual(LIMITS.targetBytes);
  expect(segments.length).toBeLessThan(30);
});

test.each([2 * KIB, 40 * KIB, 400 * KIB])("an hour of refreshes of %i bytes never leaves many segments", (bytes) => {
  const { segments, most } = ingest(3600, bytes);
  expect(most).toBeLessThan(bytes > 100 * KIB ? 30 : 20);
  expect(segments.filter(({ sizeBytes }) => sizeBytes < MIB).length).toBeLessThan(8);
});

test("due merges never overlap, touch a busy segment or pass the target", () => {
  const random = new Random(2);
  for (let round = 0; round < 300; round++) {
    const segments = Array.from({ length: random.int(0, 80) }, () =>
      segment(2 ** random.int(10, 30), random.pick([0, 0.1, 0.9]), random.chance(0.03)),
    );
    const runs = dueMerges(segments, LIMITS).map(({ start, end }) => segments.slice(start, end));
    expect(new Set(runs.flat()).size).toBe(runs.flat().length);
    expect(runs.flat().filter(({ merging }) => merging)).toEqual([]);
    for (const run of runs) {
      expect(run.length > 1 || run[0].deletedDocs > 0).toBe(true);
      expect(run.reduce((sum, source) => sum + liveBytes(source), 0)).toBeLessThanOrEqual(LIMITS.targetBytes);
    }
  }
});

test("deletes are reclaimed past a third of the shard under load, and past a tenth of a segment at rest", () => {
  expect(dueMerges([segment(900 * MIB, 0.2), segment(900 * MIB, 0.4)], LIMITS)).toEqual([]);
  expect(dueMerges([segment(900 * MIB, 0.3), segment(900 * MIB, 0.4)], LIMITS)).toEqual([{ start: 1, end: 2 }]);
  expect(tidyMerge([segment(900 * MIB, 0.05), segment(900 * MIB, 0.2)], LIMITS)).toEqual({ start: 1, end: 2 });
});

test("tidying leaves few segments, but does not rewrite a large one for the sake of a small one", () => {
  const { segments } = ingest(257, 5 * MIB);
  mergeAll(segments, (now) => tidyMerge(now, LIMITS));
  expect(segments).toHaveLength(2);
  expect(tidyMerge([segment(500 * MIB), segment(KIB)], LIMITS)).toBeUndefined();
});

test.each([1, 2, 7, 200])("a forced merge of 100 segments reaches at most %i", (maxSegments) => {
  const segments = Array.from({ length: 100 }, (_, i) => segment((i + 1) * 10 * MIB, 0.1));
  mergeAll(segments, (now) => forcedMerge(now, maxSegments));
  expect(segments).toHaveLength(Math.min(maxSegments, 100));
});
