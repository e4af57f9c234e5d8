import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { render } from "../../../monitoring/dashboard.js";
import { CHART_FILES, DASHBOARDS, fileOf } from "../../../monitoring/dashboards.js";
import { ALERTS } from "../../support/alert-rules.js";

test("the chart's dashboards are what `npm run generate:dashboards` writes", () => {
  expect(readdirSync(join(CHART_FILES, "dashboards")).sort()).toEqual(
    DASHBOARDS.map(({ name }) => `${name}.json`).sort(),
  );
  for (const dashboard of DASHBOARDS) {
    expect(JSON.parse(readFileSync(fileOf(dashboard.name), "utf8"))).toEqual(JSON.parse(render(dashboard)));
  }
});

test("each alert links to its own entry in the runbook, and each entry has its alert", () => {
  const runbook = readFileSync(new URL("../../../docs/runbook.md", import.meta.url), "utf8");
  const entries = [...runbook.matchAll(/^### (Trawl\w+)\r?$/gm)].map(([, name]) => name);
  expect(entries).toEqual(ALERTS.map(({ alert }) => alert));
  for (const { alert, labels, annotations } of ALERTS) {
    expect(annotations).toEqual({ summary: expect.any(String), runbook_url: `docs/runbook.md#${alert.toLowerCase()}` });
    expect(["warning", "critical"]).toContain(labels.severity);
  }
});
