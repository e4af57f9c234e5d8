import type { Target } from "./target.js";
import { aggregations } from "./targets/aggregations.js";
import { analysis } from "./targets/analysis.js";
import { bulk } from "./targets/bulk.js";
import { dates } from "./targets/dates.js";
import { documents } from "./targets/documents.js";
import { frames } from "./targets/frames.js";
import { dissect, grok, pipelines } from "./targets/ingest.js";
import { newKinds } from "./targets/new-kinds.js";
import { queryDsl } from "./targets/query-dsl.js";
import { queryStrings } from "./targets/query-strings.js";
import { regexps } from "./targets/regexps.js";
import { routes } from "./targets/routes.js";
import { painless, scriptedSearches } from "./targets/scripts.js";
import { settings } from "./targets/settings.js";
import { commitFiles, deleteFiles, segmentFiles, translogFiles } from "./targets/shard-files.js";

export const TARGETS: Readonly<Record<string, Target>> = {
  aggregations,
  analysis,
  bulk,
  "commit-files": commitFiles,
  dates,
  "delete-files": deleteFiles,
  dissect,
  documents,
  frames,
  grok,
  "new-kinds": newKinds,
  pipelines,
  "query-dsl": queryDsl,
  "query-strings": queryStrings,
  regexps,
  routes,
  "segment-files": segmentFiles,
  painless,
  "scripted-searches": scriptedSearches,
  settings,
  "translog-files": translogFiles,
};
