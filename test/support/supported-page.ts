/** docs/supported.md, from the tables that the node itself looks names up in. */
import { ANALYZERS } from "../../node/analysis/built-in-analyzers.js";
import { CHAR_FILTERS } from "../../node/analysis/char-filters/char-filters.js";
import { TOKEN_FILTERS } from "../../node/analysis/filters/token-filters.js";
import { TOKENIZERS } from "../../node/analysis/tokenizers/tokenizers.js";
import { routes } from "../../node/http/routes.js";
import { PROCESSORS } from "../../node/ingest/processors.js";
import { ACTIONS } from "../../node/lifecycle/policies/actions.js";
import { FIELD_KINDS } from "../../node/mapping/types/field-kinds.js";
import { AGGREGATION_TYPES } from "../../node/search/aggregations/aggregation-types.js";
import { PIPELINE_TYPES } from "../../node/search/aggregations/pipelines/pipeline-types.js";
import { QUERY_PARSERS } from "../../node/search/query/parse-query.js";

const code = (names: Iterable<string>) => [...new Set(names)].sort().map((name) => `\`${name}\``);

function names(title: string, page: string, all: Iterable<string>): string {
  return `## ${title}\n\n${code(all).join(", ")}. See [${page}](${page}).`;
}

/** The first part of a path that names an API, such as `_search`. */
function apiOf(path: string): string {
  return path.split("/").find((part) => part.startsWith("_")) ?? "/";
}

function apis(): string {
  const methodsByPath = new Map<string, string[]>();
  for (const { methods, paths } of routes) {
    for (const path of paths.filter((each) => !each.startsWith("/{index}/{type}"))) {
      methodsByPath.set(path, [...(methodsByPath.get(path) ?? []), ...methods]);
    }
  }
  const paths = [...methodsByPath.keys()].sort();
  const items = [...new Set(paths.map(apiOf))].sort().map((api) => {
    const forms = paths
      .filter((path) => apiOf(path) === api)
      .map((path) => `\`${[...new Set(methodsByPath.get(path))].sort().join("|")} ${path}\``);
    return `- **\`${api}\`**: ${forms.join(", ")}`;
  });
  return `## APIs\n\nThe old URLs with a type in them work too.\n\n${items.join("\n")}`;
}

export function supportedPage(): string {
  return [
    "# What is supported",
    "`npm run generate:api` writes this page from the code's own tables. Any other name gets a 400 that names it; " +
      "[compatibility.md](compatibility.md) says where Trawl differs from Elasticsearch.",
    names("Queries", "queries.md", QUERY_PARSERS.keys()),
    names("Aggregations", "aggregations.md", Object.keys(AGGREGATION_TYPES)),
    names("Pipeline aggregations", "aggregations.md", Object.keys(PIPELINE_TYPES)),
    names("Field types", "mappings.md", [...FIELD_KINDS.keys(), "alias", "nested", "object"]),
    names("Analyzers", "analysis.md", Object.keys(ANALYZERS)),
    names("Tokenizers", "analysis.md", Object.keys(TOKENIZERS)),
    names("Token filters", "analysis.md", Object.keys(TOKEN_FILTERS)),
    names("Character filters", "analysis.md", Object.keys(CHAR_FILTERS)),
    names("Ingest processors", "ingest.md", Object.keys(PROCESSORS)),
    names("Lifecycle actions", "lifecycle.md", ACTIONS.keys()),
    apis(),
  ].join("\n\n");
}
