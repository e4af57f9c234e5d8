const PATIENCE_MILLIS = 100;

/** A figure that a worker, a disk or etcd has to be asked for. If the answer is slow, a scrape shows the one before. */
export class Sampled<Value> {
  /** Nothing before the first answer, and after a failure. */
  value: Value | undefined;
  #answeredAt = performance.now();
  #asking: Promise<void> | undefined;

  constructor(private readonly measure: () => Promise<Value>) {}

  get ageSeconds(): number {
    return (performance.now() - this.#answeredAt) / 1000;
  }

  async refresh(): Promise<void> {
    this.#asking ??= this.measure()
      .then(
        (value) => void ([this.value, this.#answeredAt] = [value, performance.now()]),
        () => (this.value = undefined),
      )
      .finally(() => (this.#asking = undefined));
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.#asking, new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MILLIS)))]);
    clearTimeout(timer);
  }
}
