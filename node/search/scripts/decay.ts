/** Scores that fall with the distance from an origin: 1 up to `offset`, and `decay` at `offset + scale`. */
import { illegalArgument } from "../../base/errors.js";

export const DECAY_SHAPES = ["gauss", "exp", "linear"] as const;
export type DecayShape = (typeof DECAY_SHAPES)[number];

export function decayCurve(
  shape: DecayShape,
  scale: number,
  offset: number,
  decay: number,
): (distance: number) => number {
  if (!(scale > 0)) throw illegalArgument("scale must be > 0.0.");
  if (!(decay > 0 && decay < 1)) throw illegalArgument("decay must be in the range [0..1].");
  if (!(offset >= 0)) throw illegalArgument("offset must be > 0.0");
  return (distance) => {
    const scales = Math.max(0, distance - offset) / scale;
    if (shape === "linear") return Math.max(0, 1 - scales * (1 - decay));
    return decay ** (shape === "exp" ? scales : scales * scales);
  };
}
