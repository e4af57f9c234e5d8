import { dateFormat } from "../../../node/mapping/dates/date-format.js";
import { parseDateMath } from "../../../node/mapping/dates/date-math.js";
import { timeZone } from "../../../node/mapping/dates/time-zone.js";
import { mutateText } from "../mutate.js";
import { accepts, type Target } from "../target.js";

const SAMPLES = [
  ["strict_date_optional_time||epoch_millis", "2024-03-31T02:30:00.123456789+01:00"],
  ["epoch_second", "-1700000000.5"],
  ["week_date_time", "2020-W53-7T23:59:59.999Z"],
  ["basic_ordinal_date", "2024366"],
  ["EEE, dd MMM uuuu hh:mm[:ss] a XXX", "Sun, 31 Mar 2024 02:30 AM +05:30"],
  ["yy/M/d'T'HH.SSS VV", "24/3/1T02.100 Europe/Paris"],
  ["YYYY-ww-e", "2024-09-3"],
];
const MATH = ["", "||+1M/d", "||-3y+2w/w", "||/h-90m+1s", "||/y"];
const ZONES = ["Z", "+14:00", "Europe/Paris", "Australia/Lord_Howe", "Pacific/Apia", "UTC-3"];

export const dates: Target<{ texts: string[]; roundUp: boolean }> = {
  cases: 600,
  generate(random) {
    const [pattern, date] = random.pick(SAMPLES);
    const math = random.pick(MATH);
    const texts = [pattern, random.chance(0.2) ? `now${math.slice(2)}` : date + math, random.pick(ZONES)];
    const changed = random.pick([0, 1, 1, 1, 2]);
    texts[changed] = mutateText(random, texts[changed], [...SAMPLES.flat(), ...MATH]);
    return { texts, roundUp: random.chance(0.5) };
  },
  check: ({ texts: [pattern, text, zoneId], roundUp }) =>
    accepts(() => {
      const [format, zone] = [dateFormat(pattern), timeZone(zoneId)];
      format.print({ millis: 0, nanos: 1 }, zone);
      const instant = parseDateMath(text, { format, zone, roundUp, now: 1.7e12 });
      if (!Number.isInteger(instant.millis)) throw new Error(`the date is ${instant.millis}`);
      format.print(instant, zone);
    }),
};
