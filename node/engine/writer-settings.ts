import type { Settings } from "../base/settings.js";
import { parseSourceLimit, readSlowThresholds, type SlowThresholds } from "../base/slow-thresholds.js";
import { parseBytes, parseDuration } from "../base/units.js";
import { readIndexSort } from "./index-sort.js";
import type { MergeLimits } from "./merge/merge-policy.js";
import type { SegmentOptions } from "./segment/segment-options.js";

/** The node adds it to the settings of a mounted index. No user can set it. */
export const MOUNTED_SETTING = "index.mounted";
/** The same for an index that another cluster follows. */
export const FOLLOWED_SETTING = "index.followed";

export interface WriterSettings {
  /** Not positive for no periodic refresh. */
  readonly refreshMillis: number;
  readonly maxRefreshListeners: number;
  readonly tombstoneMillis: number;
  /** How long a write may stay unsynced, or nothing if each is synced before it is acknowledged. */
  readonly asyncSyncMillis: number | undefined;
  readonly flushThresholdBytes: number;
  /** How much of the log is kept for a copy that is absent, and for how long. A followed index keeps all of that. */
  readonly history: { readonly bytes: number; readonly millis: number; readonly isFollowed: boolean };
  readonly segment: SegmentOptions;
  readonly merge: MergeLimits;
  /** Its segments are in a repository, and are never merged. */
  readonly isMounted: boolean;
  readonly slowLog: { readonly thresholds: SlowThresholds; readonly sourceBytes: number };
}

export function readWriterSettings(settings: Settings): WriterSettings {
  const text = (name: string, fallback: string): string => String(settings[`index.${name}`] ?? fallback);
  const millis = (name: string, fallback: string): number => parseDuration(text(name, fallback), `index.${name}`);
  const bytes = (name: string, fallback: string): number => {
    const size = parseBytes(text(name, fallback), `index.${name}`);
    return size < 0 ? Infinity : size;
  };
  const isAsync = text("translog.durability", "request").toLowerCase() === "async";
  const historyMillis = millis("translog.retention.age", "12h");
  return {
    refreshMillis: millis("refresh_interval", "1s"),
    maxRefreshListeners: Number(text("max_refresh_listeners", "1000")),
    tombstoneMillis: millis("gc_deletes", "60s"),
    asyncSyncMillis: isAsync ? millis("translog.sync_interval", "5s") : undefined,
    flushThresholdBytes: bytes("translog.flush_threshold_size", "512mb"),
    history: {
      bytes: bytes("translog.retention.size", "512mb"),
      millis: historyMillis < 0 ? Infinity : historyMillis,
      isFollowed: settings[FOLLOWED_SETTING] === "true",
    },
    segment: {
      codec: text("codec", "default") === "best_compression" ? "best_compression" : "default",
      sort: readIndexSort(settings),
    },
    isMounted: settings[MOUNTED_SETTING] === "true",
    slowLog: {
      thresholds: readSlowThresholds(settings, "index"),
      sourceBytes: parseSourceLimit(text("indexing.slowlog.source", "1000"), "index.indexing.slowlog.source"),
    },
    merge: {
      segmentsPerTier: Math.max(2, Math.floor(Number(text("merge.policy.segments_per_tier", "10")))),
      targetBytes: bytes("merge.policy.max_merged_segment", "1gb"),
      deletesAllowed: Number(text("merge.policy.deletes_pct_allowed", "33")) / 100,
      expungeAllowed: Number(text("merge.policy.expunge_deletes_allowed", "10")) / 100,
    },
  };
}
