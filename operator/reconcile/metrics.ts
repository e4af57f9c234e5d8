import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";

type Labels = Record<string, string>;

export type Sample = readonly [Labels, number];

/** Every label has a fixed set of values, or one for each resource that exists. */
export class Metrics {
  readonly registry = new Registry();
  readonly reconciles = this.#counter("reconciles_total", "Reconciles, by how they ended.", ["kind", "result"]);
  readonly errors = this.#counter("reconcile_errors_total", "Reconciles that failed, or had a step fail.", ["kind"]);
  readonly steps = this.#counter("steps_total", "Steps that were applied.", ["step", "result"]);
  readonly requests = this.#counter("api_requests_total", "Requests to the Kubernetes API.", ["method", "code"]);
  readonly durations = new Histogram({
    name: "trawl_operator_reconcile_duration_seconds",
    help: "How long reconciles took.",
    labelNames: ["kind"],
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  /** A gauge that is read at each scrape, so that nothing outlives what it describes. */
  gauge(name: string, help: string, labelNames: readonly string[], read: () => readonly Sample[]): void {
    new Gauge({
      name: `trawl_operator_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [labels, value] of read()) this.set(labels, value);
      },
    });
  }

  #counter(name: string, help: string, labelNames: readonly string[]): Counter {
    return new Counter({ name: `trawl_operator_${name}`, help, labelNames, registers: [this.registry] });
  }
}
