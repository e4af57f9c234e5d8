import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileOf } from "../../monitoring/dashboards.js";
import { ALERTS_FILE, selectorsOf, type AlertRule } from "./alert-rules.js";
import { eventually } from "./eventually.js";
import { reservePorts } from "./port-range.js";
import { scratchDirectory } from "./start-node.js";
import { startTethered } from "./tethered-process.js";

export interface Sample {
  readonly metric: Readonly<Record<string, string>>;
  readonly value: readonly [time: number, value: string];
}

export interface Prometheus {
  query(expression: string): Promise<Sample[]>;
  /** The queries of the chart's dashboard that give no number. */
  emptyPanels(dashboard: string, variables: Readonly<Record<string, string>>): Promise<string[]>;
  /** What the alerts select that does not exist. */
  missingSeries(alerts: readonly AlertRule[]): Promise<string[]>;
  stop(): Promise<void>;
}

interface DashboardJson {
  readonly panels: readonly { title: string; targets?: readonly { expr: string }[] }[];
  readonly templating: { readonly list: readonly { name: string; type: string; query: string }[] };
}

/** A real one, on loopback, which scrapes every second and evaluates the chart's alerts. */
export async function startPrometheus(scrapeConfigs: readonly object[]): Promise<Prometheus> {
  const [home, ports] = [scratchDirectory(), await reservePorts()];
  const global = { scrape_interval: "1s", evaluation_interval: "1s" };
  writeFileSync(
    join(home, "config.yml"),
    JSON.stringify({ global, rule_files: [ALERTS_FILE], scrape_configs: scrapeConfigs }),
  );
  const address = `127.0.0.1:${ports.first}`;
  const flags = [
    `--config.file=${home}/config.yml`,
    `--storage.tsdb.path=${home}/data`,
    `--web.listen-address=${address}`,
  ];
  const server = startTethered(["prometheus", ...flags], join(home, "log"));
  const stop = (): Promise<void> => server.release().then(() => ports.release());

  async function query(expression: string): Promise<Sample[]> {
    const body = new URLSearchParams({ query: expression });
    const response = await fetch(`http://${address}/api/v1/query`, { method: "POST", body });
    if (!response.ok) throw new Error(`${expression}: ${await response.text()}`);
    return ((await response.json()) as { data: { result: Sample[] } }).data.result;
  }

  async function withoutData(expressions: readonly string[]): Promise<string[]> {
    const empty: string[] = [];
    for (const expression of new Set(expressions)) {
      if (!(await query(expression)).some(({ value }) => Number.isFinite(Number(value[1])))) empty.push(expression);
    }
    return empty;
  }

  const failure = server.exited.then(() => readFileSync(join(home, "log"), "utf8"));
  const log = await Promise.race([failure, eventually(() => query("vector(1)")).then(() => undefined)]);
  if (log !== undefined) throw new Error(`prometheus ended: ${log}`);
  failure.catch(() => undefined);

  return {
    query,
    emptyPanels(dashboard, variables) {
      const { panels, templating } = JSON.parse(readFileSync(fileOf(dashboard), "utf8")) as DashboardJson;
      const values: Record<string, string> = { ...variables, __rate_interval: "5m" };
      const choices = templating.list
        .filter(({ type }) => type === "query")
        .map((variable) => variable.query.replace(/^label_values\((.*)\{(.*)\}, (\w+)\)$/, '$1{$3="$$$3", $2}'));
      const expressions = [...choices, ...panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr))];
      return withoutData(expressions.map((text) => text.replace(/\$(\w+)/g, (_, name: string) => values[name])));
    },
    missingSeries: (alerts) => withoutData(alerts.flatMap(({ expr }) => selectorsOf(expr))),
    stop,
  };
}
