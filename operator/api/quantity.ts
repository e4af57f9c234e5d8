/** Kubernetes quantities, such as `500m` and `50Gi`, and durations, such as `90d`. */

const FACTORS: Readonly<Record<string, number>> = {
  "": 1,
  m: 1e-3,
  ...Object.fromEntries(["k", "M", "G", "T", "P", "E"].map((unit, at) => [unit, 1000 ** (at + 1)])),
  ...Object.fromEntries(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((unit, at) => [unit, 1024 ** (at + 1)])),
};

/** Compare quantities by this, never as text: the API server rewrites `1.5Gi` as `1536Mi`. */
export function parseQuantity(quantity: string | number): number {
  const match = /^(\d+(?:\.\d+)?(?:[eE]\d+)?)([mkMGTPE]|[KMGTPE]i)?$/.exec(String(quantity));
  if (!match) throw new Error(`[${quantity}] is not a quantity`);
  return Number(match[1]) * FACTORS[match[2] ?? ""];
}

export const DURATION = /^([1-9][0-9]{0,4})(s|m|h|d)$/;
const UNIT_MILLIS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function durationMillis(duration: string): number {
  const match = DURATION.exec(duration);
  if (!match) throw new Error(`[${duration}] is not a duration`);
  return Number(match[1]) * UNIT_MILLIS[match[2]];
}
