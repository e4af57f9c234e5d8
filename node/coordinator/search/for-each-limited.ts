/** Runs at most `limit` jobs at a time. After a failure it starts no more, and rejects once the running ones have ended. */
export async function forEachLimited<Item>(
  items: readonly Item[],
  limit: number,
  job: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  if (items.length === 1) return job(items[0], 0);
  const errors: unknown[] = [];
  let next = 0;
  async function drain(): Promise<void> {
    try {
      while (next < items.length && errors.length === 0) await job(items[next], next++);
    } catch (error) {
      errors.push(error);
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, drain));
  if (errors.length > 0) throw errors[0];
}
