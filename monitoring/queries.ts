/** PromQL about the cluster that a dashboard's variables choose. Metrics are named without their prefix. */

export const ONE_CLUSTER = { metric: "trawl_build_info", labels: ["namespace", "cluster"] };

export function series(metric: string, filter = ""): string {
  return `trawl_${metric}{namespace="$namespace", cluster="$cluster"${filter && `, ${filter}`}}`;
}

const summed = (by: string, expression: string): string => `sum${by && ` by (${by}) `}(${expression})`;

export function sum(by: string, metric: string, filter?: string): string {
  return summed(by, series(metric, filter));
}

export function rate(by: string, metric: string, filter?: string): string {
  return summed(by, `rate(${series(metric, filter)}[$__rate_interval])`);
}

export function quantile(share: number, by: string, histogram: string, filter?: string): string {
  return `histogram_quantile(${share}, ${rate(by ? `${by}, le` : "le", `${histogram}_bucket`, filter)})`;
}

/** By legend. */
export function percentiles(histogram: string, filter?: string): Record<string, string> {
  return Object.fromEntries([50, 90, 99].map((n) => [`p${n}`, quantile(n / 100, "", histogram, filter)]));
}
