/** Whole numbers past 2^53 are bigints, so that 64-bit values stay exact. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;

/** Its keys may be anything a user chose, `__proto__` and `constructor` too: read those with `own`. */
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}
