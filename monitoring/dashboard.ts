/** From a short description of a dashboard to Grafana's JSON. */
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as grafana from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";
import { PanelBuilder as StatBuilder } from "@grafana/grafana-foundation-sdk/stat";
import { PanelBuilder as GraphBuilder } from "@grafana/grafana-foundation-sdk/timeseries";

export interface Panel {
  readonly title: string;
  /** One of Grafana's, such as `bytes`, `s` or `reqps`. */
  readonly unit?: string;
  readonly description?: string;
  /** By legend. */
  readonly queries: Readonly<Record<string, string>>;
  /** For a headline: the name and colour of each value, from 0 up. */
  readonly states?: readonly (readonly [text: string, color: string])[];
}

export interface Dashboard {
  readonly name: string;
  readonly title: string;
  /** Each label is chosen in turn, among the series of `metric`. */
  readonly scope?: { readonly metric: string; readonly labels: readonly string[] };
  /** The present values, shown as numbers above the graphs. */
  readonly headlines: readonly Panel[];
  /** By the row's title. */
  readonly rows: Readonly<Record<string, readonly Panel[]>>;
}

const DATASOURCE = { type: "prometheus", uid: "${datasource}" };
const GRID_WIDTH = 24;

function targets({ queries }: Panel): DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expression], i) =>
    new DataqueryBuilder()
      .refId(String.fromCharCode("A".charCodeAt(0) + i))
      .expr(expression)
      .legendFormat(legend),
  );
}

function headline(panel: Panel, span: number): StatBuilder {
  const { title, unit = "short", description = "", states } = panel;
  const options = Object.fromEntries((states ?? []).map(([text, color], value) => [value, { text, color }]));
  return new StatBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .datasource(DATASOURCE)
    .targets(targets(panel).map((target) => target.instant()))
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .colorMode(states ? common.BigValueColorMode.Background : common.BigValueColorMode.None)
    .graphMode(common.BigValueGraphMode.None)
    .mappings(states ? [{ type: grafana.MappingType.ValueToText, options }] : [])
    .span(span)
    .height(4);
}

function graph(panel: Panel, span: number): GraphBuilder {
  const { title, unit = "short", description = "" } = panel;
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  return new GraphBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .min(0)
    .datasource(DATASOURCE)
    .targets(targets(panel))
    .fillOpacity(10)
    .legend(legend)
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .span(span)
    .height(8);
}

function variables({ metric, labels }: NonNullable<Dashboard["scope"]>): grafana.QueryVariableBuilder[] {
  return labels.map((label, i) => {
    const chosen = labels.slice(0, i).map((earlier) => `${earlier}="$${earlier}"`);
    return new grafana.QueryVariableBuilder(label)
      .datasource(DATASOURCE)
      .query(`label_values(${metric}{${chosen.join(", ")}}, ${label})`)
      .refresh(grafana.VariableRefresh.OnTimeRangeChanged)
      .sort(grafana.VariableSort.AlphabeticalAsc);
  });
}

export function render({ name, title, scope, headlines, rows }: Dashboard): string {
  const others = new grafana.DashboardLinkBuilder("Trawl")
    .type(grafana.DashboardLinkType.Dashboards)
    .tags(["trawl"])
    .includeVars(true)
    .keepTime(true);
  const builder = new grafana.DashboardBuilder(`Trawl / ${title}`)
    .uid(`trawl-${name}`)
    .tags(["trawl"])
    .refresh("30s")
    .time({ from: "now-1h", to: "now" })
    .tooltip(grafana.DashboardCursorSync.Crosshair)
    .link(others)
    .withVariable(new grafana.DatasourceVariableBuilder("datasource").type("prometheus"));
  for (const variable of scope ? variables(scope) : []) builder.withVariable(variable);
  for (const panel of headlines) builder.withPanel(headline(panel, GRID_WIDTH / headlines.length));
  for (const [row, panels] of Object.entries(rows)) {
    builder.withRow(new grafana.RowBuilder(row));
    const perLine = panels.length % 3 === 0 ? 3 : 2;
    for (const panel of panels) builder.withPanel(graph(panel, GRID_WIDTH / perLine));
  }
  const built = builder.build();
  const panels = built.panels?.map((panel, i) => ({ ...panel, id: i + 1 }));
  return `${JSON.stringify({ ...built, panels }, undefined, 2)}\n`;
}
