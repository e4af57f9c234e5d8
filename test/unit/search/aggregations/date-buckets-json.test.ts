import { dateFormat } from "../../../../node/mapping/dates/date-format.js";
import { timeZone } from "../../../../node/mapping/dates/time-zone.js";
import { dateBucketsJson } from "../../../../node/search/aggregations/buckets/date-buckets-json.js";
import { Random } from "../../../support/random.js";

const ZONES = ["UTC", "Europe/Berlin", "America/St_Johns", "+05:45", "-11:00"];
const ISO = dateFormat("strict_date_optional_time");
/** A pattern that is spelt out takes no short cut. */
const SPELT = dateFormat("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");

test.each(ZONES)("ISO dates in %s are printed and read as their pattern does it", (name) => {
  const random = new Random(1);
  const zone = timeZone(name);
  for (let round = 0; round < 300; round++) {
    const instant = { millis: Math.floor((random.float() - 0.2) * random.pick([1e10, 4e12, 3e14])), nanos: 0 };
    const text = SPELT.print(instant, zone);
    expect(ISO.print(instant, zone)).toBe(text);
    if (text.length === 24) expect(ISO.tryParse(text, timeZone("+03:00"), true)).toEqual(instant);
  }
});

test.each(ZONES)("date buckets in %s are written as their objects would be", (name) => {
  const random = new Random(2);
  const whole = (most: number): number => Math.floor(most ** random.float()) - 1;
  const keys = Array.from({ length: 200 }, () => whole(1e14));
  const counts = keys.map(() => whole(2 ** 53));
  const rows = keys.map((_, row) => row).reverse();
  const format = { family: "date", unmapped: false, pattern: undefined, timeZone: name } as const;
  const expected = rows.map((row) => ({
    key_as_string: SPELT.print({ millis: keys[row], nanos: 0 }, timeZone(name)),
    key: keys[row],
    doc_count: counts[row],
  }));
  const list = { keys, counts, children: [] };
  expect(Buffer.from(dateBucketsJson(format, list, rows)!).toString()).toBe(JSON.stringify(expected));
  expect(dateBucketsJson(format, { ...list, keys: keys.with(7, -1) }, rows)).toBeUndefined();
  expect(dateBucketsJson({ ...format, pattern: "yyyy" }, list, rows)).toBeUndefined();
});
