import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { CHART_FILES } from "../../monitoring/dashboards.js";

export interface AlertRule {
  readonly group: string;
  readonly alert: string;
  readonly expr: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
}

export const ALERTS_FILE = join(CHART_FILES, "alerts.yaml");

const { groups } = parse(readFileSync(ALERTS_FILE, "utf8")) as { groups: { name: string; rules: AlertRule[] }[] };

export const ALERTS: readonly AlertRule[] = groups.flatMap(({ name, rules }) =>
  rules.map((rule) => ({ ...rule, group: name })),
);

/** The metrics that an expression names, each with its label matchers. */
export function selectorsOf(expression: string): string[] {
  return expression.match(/\b(trawl_\w+|up\b)(\{[^}]*\})?/g) ?? [];
}
