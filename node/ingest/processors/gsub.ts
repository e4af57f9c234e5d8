import { made } from "../../script/meter.js";
import { changingText } from "../fields.js";
import type { Options, Processor } from "../options.js";
import { Pattern } from "../regex/pattern.js";

/** Texts, and the numbers of groups: `$1` and `${name}` stand for those, and a backslash escapes. */
function parseReplacement(options: Options, { captures }: Pattern): (string | number)[] {
  const tokens = options.required("replacement").matchAll(/\\([^])|\$(\d{1,5})|\$\{(\w+)\}|[^\\$]+|[^]/g);
  return [...tokens].flatMap(([text, escaped, digits, name]) => {
    if (name !== undefined) {
      const group = captures.findIndex((capture) => capture.name === name) + 1;
      if (group === 0) throw options.fail("replacement", `No group with name {${name}}`);
      return group;
    }
    if (digits === undefined) return escaped ?? text;
    // As many digits as still name a group.
    let length = digits.length;
    while (length > 1 && Number(digits.slice(0, length)) > captures.length) length--;
    const group = Number(digits.slice(0, length));
    if (group > captures.length) throw options.fail("replacement", `No group ${group}`);
    return [group, digits.slice(length)];
  });
}

export function gsub(options: Options): Processor {
  const pattern = options.building("pattern", () => new Pattern(options.required("pattern")));
  const replacement = parseReplacement(options, pattern);
  return changingText(options, (text) => {
    let result = "";
    let from = 0;
    for (const match of pattern.matches(text)) {
      const group = (number: number): string =>
        number === 0 ? text.slice(match.start, match.end) : (match.capture(number - 1) ?? "");
      result += text.slice(from, match.start);
      for (const part of replacement) result += made(typeof part === "string" ? part : group(part));
      from = match.end;
    }
    return result + text.slice(from);
  });
}
