import type { StatsGroup, StatsSums } from "../../coordinator/admin/index-stats.js";
import { BYTES, column, MILLIS, type Column, type ColumnFlags } from "./table.js";

/** The column's names, the figure of `_stats` that it shows, and its description. */
type StatColumn = readonly [names: string, figure: `${StatsGroup}.${string}`, description: string, flags?: ColumnFlags];

const STAT_COLUMNS: readonly StatColumn[] = [
  ["completion.size cs", "completion.size_in_bytes", "memory set aside for completions", BYTES],
  ["fielddata.memory_size fm", "fielddata.memory_size_in_bytes", "memory set aside for field data", BYTES],
  ["fielddata.evictions fe", "fielddata.evictions", "field data dropped"],
  ["query_cache.memory_size qcm", "query_cache.memory_size_in_bytes", "memory of cached queries", BYTES],
  ["query_cache.evictions qce", "query_cache.evictions", "cached queries dropped"],
  ["request_cache.memory_size rcm", "request_cache.memory_size_in_bytes", "memory of cached responses", BYTES],
  ["request_cache.evictions rce", "request_cache.evictions", "cached responses dropped"],
  ["flush.total ft", "flush.total", "flushes"],
  ["flush.total_time ftt", "flush.total_time_in_millis", "time spent on flushes", MILLIS],
  ["get.current gc", "get.current", "running gets"],
  ["get.time gti", "get.time_in_millis", "time spent on gets", MILLIS],
  ["get.total gto", "get.total", "gets"],
  ["get.exists_total geto", "get.exists_total", "gets that found a document"],
  ["get.missing_total gmto", "get.missing_total", "gets that found none"],
  ["indexing.delete_total idto", "indexing.delete_total", "documents deleted"],
  ["indexing.index_time iiti", "indexing.index_time_in_millis", "time spent on writes", MILLIS],
  ["indexing.index_total iito", "indexing.index_total", "documents indexed"],
  ["indexing.index_failed iif", "indexing.index_failed", "documents refused"],
  ["merges.current mc", "merges.current", "running merges"],
  ["merges.current_docs mcd", "merges.current_docs", "documents in running merges"],
  ["merges.current_size mcs", "merges.current_size_in_bytes", "size of running merges", BYTES],
  ["merges.total mt", "merges.total", "finished merges"],
  ["merges.total_docs mtd", "merges.total_docs", "documents merged"],
  ["merges.total_size mts", "merges.total_size_in_bytes", "size merged", BYTES],
  ["merges.total_time mtt", "merges.total_time_in_millis", "time spent on merges", MILLIS],
  ["refresh.total rto", "refresh.total", "refreshes"],
  ["refresh.time rti", "refresh.total_time_in_millis", "time spent on refreshes", MILLIS],
  ["refresh.listeners rli", "refresh.listeners", "requests that wait for a refresh"],
  ["search.fetch_current sfc", "search.fetch_current", "running fetch phases"],
  ["search.fetch_time sfti", "search.fetch_time_in_millis", "time spent on fetch phases", MILLIS],
  ["search.fetch_total sfto", "search.fetch_total", "fetch phases"],
  ["search.open_contexts so", "search.open_contexts", "open search contexts"],
  ["search.query_current sqc", "search.query_current", "running query phases"],
  ["search.query_time sqti", "search.query_time_in_millis", "time spent on query phases", MILLIS],
  ["search.query_total sqto", "search.query_total", "query phases"],
  ["search.scroll_current scc", "search.scroll_current", "open scrolls"],
  ["search.scroll_time scti", "search.scroll_time_in_millis", "time that scrolls were open", MILLIS],
  ["search.scroll_total scto", "search.scroll_total", "finished scrolls"],
  ["segments.count sc", "segments.count", "segments"],
  ["segments.index_writer_memory siwm", "segments.index_writer_memory_in_bytes", "memory of write buffers", BYTES],
  ["segments.version_map_memory svmm", "segments.version_map_memory_in_bytes", "memory of version maps", BYTES],
  ["suggest.current suc", "search.suggest_current", "running searches for suggestions"],
  ["suggest.time suti", "search.suggest_time_in_millis", "time spent on suggestions", MILLIS],
  ["suggest.total suto", "search.suggest_total", "searches for suggestions"],
];

export function figureOf(sums: StatsSums | undefined, figure: StatColumn[1]): number | undefined {
  const [group, name] = figure.split(".") as [StatsGroup, string];
  const value = sums?.[group]?.[name];
  return typeof value === "number" ? value : undefined;
}

/** The extra columns that indices, shards and nodes share. With a prefix they have no abbreviations. */
export function statColumns<Row>(sumsOf: (row: Row) => StatsSums | undefined, prefix = ""): Column<Row>[] {
  return STAT_COLUMNS.map(([names, figure, description, flags]) => {
    const shownNames = prefix ? prefix + names.split(" ")[0] : names;
    return column(shownNames, description, (row: Row) => figureOf(sumsOf(row), figure), { ...flags, extra: true });
  });
}
