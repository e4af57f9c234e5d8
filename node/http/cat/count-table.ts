import { search } from "../../coordinator/search/search.js";
import { indicesOptions } from "../indices-options.js";
import { CLOCK_COLUMNS } from "./state-tables.js";
import { column, type CatTable } from "./table.js";

export const countTable: CatTable<{ now: number; count: number | undefined }> = {
  paths: ["/_cat/count", "/_cat/count/{index}"],
  privilege: "index:read",
  columns: [...CLOCK_COLUMNS, column("count dc docs.count", "number of documents", (row) => row.count?.toString())],
  async rows({ params }, node) {
    const now = node.clock.now();
    const { summary } = await search(node, {
      source: { api: "count", body: "", overrides: undefined },
      indices: params.list("index"),
      indicesOptions: indicesOptions(params, now),
      routing: undefined,
      preference: undefined,
    });
    return [{ now, count: summary.total }];
  },
};
