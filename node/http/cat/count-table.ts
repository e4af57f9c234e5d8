import { search } from "../../coordinator/search/search.js";
import { indicesOptions } from "../indices-options.js";
import { asSearchTask } from "../routes/search/search-task.js";
import { CLOCK_COLUMNS } from "./state-tables.js";
import { column, type CatTable } from "./table.js";

export const countTable: CatTable<{ now: number; count: number | undefined }> = {
  paths: ["/_cat/count", "/_cat/count/{index}"],
  privilege: "index:read",
  share: "search",
  columns: [...CLOCK_COLUMNS, column("count dc docs.count", "number of documents", (row) => row.count?.toString())],
  async rows(request, node) {
    const { params } = request;
    const now = node.clock.now();
    const { summary } = await asSearchTask(request, node, "search", (task) =>
      search(node, {
        source: { api: "count", body: "", overrides: undefined },
        indices: params.list("index"),
        indicesOptions: indicesOptions(params, now),
        routing: undefined,
        preference: undefined,
        task,
      }),
    );
    return [{ now, count: summary.total }];
  },
};
