import { createRequire } from "node:module";
import type * as Croner from "croner";
import { illegalArgument } from "../../base/errors.js";
import { parseDuration } from "../../base/units.js";

const MAX_SCHEDULE_LENGTH = 256;

/**
 * The first moment after `since` of an interval such as `1h`, or of Elasticsearch's cron: seconds first, Sunday as day 1,
 * an optional year, in UTC. Nothing if it never comes again. Throws a 400 if it is neither.
 */
export function nextRun(schedule: string, since: number): number | undefined {
  try {
    if (schedule.length > MAX_SCHEDULE_LENGTH) throw new Error("it is too long");
    if (!schedule.trim().includes(" ")) {
      const millis = parseDuration(schedule, "schedule");
      if (millis < 1) throw new Error("an interval must be positive");
      return Math.min(since + millis, 8.64e15);
    }
    const { Cron } = createRequire(import.meta.url)("croner") as typeof Croner;
    // The library takes a text with a colon for a date.
    if (schedule.includes(":")) throw new Error("it holds a colon");
    const options = { utcOffset: 0, mode: "6-or-7-parts", alternativeWeekdays: true, sloppyRanges: true } as const;
    return new Cron(schedule.replaceAll("?", "*"), options).nextRun(new Date(since))?.getTime();
  } catch (error) {
    throw illegalArgument(`invalid schedule [${schedule}]: ${(error as Error).message}`);
  }
}
