import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { andNotWindow, andWindow, fillWindow } from "../../../kernels/bitsets.js";
import { levelBitset } from "../../execution/matchers/nested-matcher.js";
import { docsInWindow, loadWindow, SegmentScope } from "../../execution/segment-scope.js";
import { windowFilter, WindowMatches } from "../../execution/window-filter.js";
import type { Plan } from "../../plan.js";
import { inOneBucket } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import type { Listener } from "./recording.js";

/** Hands over every live document at one level of nesting, whatever the query, in bucket 0. Only `within` narrows them. */
export function collectAllDocs(
  job: ShardJob,
  nestedPath: string | undefined,
  listener: Listener,
  scores = 0,
  within?: Plan,
): void {
  const { context } = job;
  const matches = new WindowMatches();
  const deletes = job.take(WINDOW_BYTES);
  job.whileTimeRemains(() => {
    context.reader.segments.forEach(({ segment, deleted }, index) => {
      job.openSegment = index;
      const flat = segment.roots() === undefined;
      if ((flat && nestedPath !== undefined) || !listener.open(index)) return;
      const level = flat ? 0 : levelBitset(new SegmentScope(context, index), nestedPath);
      const filter = within && windowFilter(context, within, index);
      for (let window = 0; window < segment.windowCount; window++) {
        context.deadline.check();
        const size = docsInWindow(segment, window);
        let count = size;
        fillWindow(matches.bitset, size);
        if (level !== 0) count = andWindow(matches.bitset, level + window * WINDOW_BYTES);
        if (deleted) count = andNotWindow(matches.bitset, loadWindow(deleted, window, deletes));
        if (filter && count > 0) count = filter.narrow(window, matches.bitset);
        if (count > 0) listener.collect(inOneBucket(matches.reset(window, count, count === size, scores), 0));
      }
      listener.close();
    });
  });
}
