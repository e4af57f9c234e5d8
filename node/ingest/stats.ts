export interface Tally {
  count: number;
  failed: number;
  millis: number;
}

export interface PipelineTally extends Tally {
  /** By the place of a processor in the pipeline. Those within others are not counted. */
  readonly steps: Tally[];
}

export const newTally = (): Tally => ({ count: 0, failed: 0, millis: 0 });

export function newPipelineTally(stepCount: number): PipelineTally {
  return { ...newTally(), steps: Array.from({ length: stepCount }, newTally) };
}

export function addTally(sum: Tally, { count, failed, millis }: Tally): void {
  sum.count += count;
  sum.failed += failed;
  sum.millis += millis;
}

export function tallied(tally: Tally | undefined, work: () => void): void {
  if (!tally) return work();
  const startedAt = performance.now();
  try {
    work();
  } catch (error) {
    tally.failed++;
    throw error;
  } finally {
    tally.count++;
    tally.millis += performance.now() - startedAt;
  }
}
