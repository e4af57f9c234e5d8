/** The bytes of the requests that are at one stage of a write, for `_nodes/stats`. */
export class ByteMeter {
  currentBytes = 0;
  totalBytes = 0;
  rejections = 0;

  /** Counts `bytes` until `work` has settled. */
  async during<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    this.currentBytes += bytes;
    this.totalBytes += bytes;
    try {
      return await work();
    } finally {
      this.currentBytes -= bytes;
    }
  }
}
