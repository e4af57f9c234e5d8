import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Timing } from "../../base/timings.js";

/** A figure that is not known is left out, never shown as 0. */
type Reading = number | undefined;
type Readings = Readonly<Record<string, Reading>> | undefined;

const LATENCY_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** The parts of a node keep their own figures, which are read at each scrape. Every name gets the prefix `trawl_`. */
export class MetricSet {
  readonly registry = new Registry();
  readonly #preparations: (() => unknown)[] = [];

  /** Runs before the figures are read. */
  beforeScrape(prepare: () => unknown): void {
    this.#preparations.push(prepare);
  }

  async scrape(): Promise<string> {
    await Promise.all(this.#preparations.map((prepare) => prepare()));
    return this.registry.metrics();
  }

  /** A counter if the name ends in `_total`, or else a gauge. */
  add(name: string, help: string, read: () => Reading): void {
    this.#add(name, help, [], () => [[[], read()]]);
  }

  /** With one series for each key. The keys must come from a bounded set. */
  addBy(label: string, name: string, help: string, read: () => Readings): void {
    this.#add(name, help, [label], () => Object.entries(read() ?? {}).map(([key, value]) => [[key], value]));
  }

  counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `trawl_${name}`, help, labelNames, registers: [this.registry] });
  }

  histogram(name: string, help: string, labelNames: string[], buckets = LATENCY_BUCKETS): Histogram {
    return new Histogram({ name: `trawl_${name}`, help, labelNames, buckets, registers: [this.registry] });
  }

  watch<Kind extends string>(
    timing: Timing<Kind>,
    label: string,
    name: string,
    help: string,
    buckets?: number[],
  ): void {
    const histogram = this.histogram(name, help, [label], buckets);
    // A rate misses the first events of a series that was not there before them.
    for (const kind of timing.kinds) histogram.zero({ [label]: kind });
    timing.watch((kind, seconds) => histogram.observe({ [label]: kind }, seconds));
  }

  #add(name: string, help: string, labelNames: string[], read: () => [labels: string[], value: Reading][]): void {
    const collect = (): void => {
      metric.reset();
      // A reset leaves a metric without labels at 0.
      if (labelNames.length === 0) metric.remove();
      for (const [labels, value] of read()) if (value !== undefined) metric.labels(...labels).inc(value);
    };
    const options = { name: `trawl_${name}`, help, labelNames, registers: [this.registry], collect };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
  }
}

export function byKey<Key extends string>(keys: readonly Key[], read: (key: Key) => Reading): Readings {
  return Object.fromEntries(keys.map((key) => [key, read(key)]));
}

export function byEntry<Value>(
  record: Readonly<Record<string, Value>> | undefined,
  read: (value: Value) => Reading,
): Readings {
  return Object.fromEntries(Object.entries(record ?? {}).map(([key, value]) => [key, read(value)]));
}
