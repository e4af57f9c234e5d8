import { isArray, isObject, stringifyJson, type Json } from "../../../../node/base/json.js";
import type { Random } from "../../../support/random.js";

export function randomScalar(random: Random): Json {
  const two = (max: number): string => String(random.int(0, max)).padStart(2, "0");
  const digits = (count: number): string => Array.from({ length: count }, () => random.int(0, 9)).join("");
  const day = (): string => `${random.pick(["0000", "1900", "1969", "2000", "2024", "9999"])}-${two(13)}-${two(32)}`;
  const zone = (): string => random.pick(["", "Z", `+${two(19)}:${two(61)}`, `-${two(12)}:30`, "+0100", "Zz"]);
  return random.pick<() => Json>([
    () => random.pick([null, true, false, "", "true", "12", "-7.5", "::1"]),
    () => random.int(-200, 200),
    () => Number(`${random.pick(["", "-"])}${digits(random.int(1, 13))}.${digits(random.int(0, 6))}`),
    () => (random.float() - 0.5) * 10 ** random.int(-40, 40),
    () => BigInt(random.pick(["", "-"]) + digits(random.int(14, 20))),
    day,
    () =>
      `${day()}T${two(24)}:${two(60)}:${two(60)}${random.chance(0.6) ? `.${digits(random.int(0, 10))}` : ""}${zone()}`,
    () =>
      Array.from({ length: random.pick([3, 4, 4, 4, 5]) }, () => random.pick([random.int(0, 270), two(99)])).join("."),
    () => Array.from({ length: random.int(0, 20) }, () => random.pick([..."abcXY 1.,!#[]\x7f"])).join(""),
    () => Array.from({ length: random.int(0, 20) }, () => random.pick([...'abc "\\/\n\0é漢😀\ufeff'])).join(""),
  ])();
}

/** The same JSON, with white space and needless escapes. */
export function spell(random: Random, value: Json): string {
  const space = (): string => (random.chance(0.1) ? random.pick([" ", "\n", "\t\r"]) : "");
  let text = stringifyJson(value);
  if (isArray(value)) text = `[${space()}${value.map((item) => spell(random, item)).join()}]`;
  else if (isObject(value)) {
    const members = Object.entries(value).map(
      ([name, item]) => `${spell(random, name)}:${spell(random, item ?? null)}`,
    );
    text = `{${space()}${members.join()}}`;
  } else if (typeof value === "string" && random.chance(0.1)) {
    text = `"${value.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
  }
  return space() + text + space();
}
