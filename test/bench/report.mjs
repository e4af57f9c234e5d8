// Puts a race's result into docs/performance.md, and draws its chart. Usage: node report.mjs RESULT.json
import { readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { chart } from "./lib/chart.mjs";

const PAGE = new URL("../../docs/performance.md", import.meta.url);
const MEASURES = {
  ingest: "Bulk loads, documents a second",
  "ingest-cpu": "CPU time of the same loads",
  disk: "Size after them",
  "logs-filter": "Filters and text searches on logs",
  "logs-sort": "Sorting and paging",
  "logs-aggs": "Aggregations",
  "text-top10": "Ranked searches on prose",
  "text-count": "Counting matches in prose",
  throughput: "Searches over 16 connections",
  "under-ingest": "Searches while 2,000 documents a second arrive",
  "single-document": "One get, or one synced write",
};

const result = JSON.parse(readFileSync(process.argv[2], "utf8"));
if (result.wrong || result.missing) throw new Error("a race with WRONG or MISSING rows is not worth quoting");

const figure = ({ median }) =>
  median.toLocaleString("en-US", median < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
const ratioOf = ({ ratio }) => (ratio < 1 ? `**${ratio.toFixed(2)}**` : ratio.toFixed(2));
const rowsOf = (name) => result.rows.filter(({ group }) => group === name);
const memory = (name) => rowsOf("memory").find((row) => row.name === name);

/** The columns from `firstFigure` on are set right. */
function table(firstFigure, head, lines) {
  const rule = head.map((_, i) => (i < firstFigure ? "-" : "-:"));
  return [head, rule, ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const names = Object.keys(MEASURES);
const worst = (name) => rowsOf(name).reduce((a, b) => (b.ratio < a.ratio ? b : a));
const sections = {
  groups: table(
    2,
    ["Group", "Measures", "Mean", "Worst row"],
    names.map((name) => [`\`${name}\``, MEASURES[name], ratioOf(result.groups[name]), ratioOf(worst(name))]),
  ),
  memory: table(
    1,
    ["Resident MiB", "Trawl", "OpenSearch"],
    Object.entries({ Idle: memory("rss-idle"), Peak: memory("rss-peak") }).map(([label, row]) => [
      label,
      figure(row.ours),
      figure(row.peer),
    ]),
  ),
  rows: table(
    3,
    ["Group", "Row", "Unit", "Trawl", "OpenSearch", "Ratio"],
    names
      .flatMap(rowsOf)
      .map((row) => [row.group, row.name, row.unit, figure(row.ours), figure(row.peer), ratioOf(row)]),
  ),
};

const page = readFileSync(PAGE, "utf8").replace(
  /<!-- (\w+) -->[^]*?<!-- end -->/g,
  (_, name) => `<!-- ${name} -->\n\n${sections[name]}\n\n<!-- end -->`,
);
writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), parser: "markdown" }));
const groups = names.map((name) => ({
  name,
  ratio: result.groups[name].ratio,
  rows: rowsOf(name).map(({ ratio }) => ratio),
}));
writeFileSync(new URL("race.svg", PAGE), chart(groups));
