/** Returns a function that runs at most `count` jobs at once, and the others in the order in which they came. */
export function limitTo(count: number): (job: () => Promise<void>) => Promise<void> {
  const waiting: (() => void)[] = [];
  let free = count;
  return async (job) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      await job();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
