import { parseError } from "../base/errors.js";
import { dateFormat } from "../mapping/dates/date-format.js";
import { parseDateMath } from "../mapping/dates/date-math.js";
import { timeZone, UTC } from "../mapping/dates/time-zone.js";

const DEFAULT_FORMAT = "uuuu.MM.dd";
/** An escaped character, `{math}`, `{math{format|zone}}`, or a brace that belongs to neither. */
const PART = /\\(.)|\{([^{}]*)(?:\{([^{}]*)\})?\}|[{}]/gs;

/** Turns `<logs-{now/d}>` into `logs-2026.01.31`. Any other name is returned as it is. */
export function resolveDateMathName(name: string, now: number): string {
  if (!name.startsWith("<") || !name.endsWith(">")) return name;
  return name.slice(1, -1).replace(PART, (_, escaped?: string, math?: string, style?: string) => {
    if (escaped !== undefined) return escaped;
    if (math === undefined) {
      const reason = `invalid dynamic name expression [${name.slice(1, -1)}]. date math placeholder is open ended`;
      throw parseError(reason);
    }
    const [pattern, zoneId] = style?.split("|") ?? [];
    const format = dateFormat(pattern || DEFAULT_FORMAT);
    const zone = zoneId ? timeZone(zoneId) : UTC;
    return format.print(parseDateMath(math, { format, now, zone }), zone);
  });
}
