import { illegalArgument } from "../../base/errors.js";
import { made } from "../../script/meter.js";
import { withText } from "../fields.js";
import { deepCopy } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";

interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly trims: boolean;
}

/** The cells of one line, read only as far as they are wanted. */
function* cellsOf(line: string, { separator, quote, trims }: Dialect): Generator<string, undefined> {
  const skipBlanks = (at: number): number => {
    while ((line[at] === " " || line[at] === "\t") && line[at] !== separator) at++;
    return at;
  };
  for (let start = 0, end; start <= line.length; start = end + 1) {
    const first = skipBlanks(start);
    if (line[first] === quote) {
      let close = line.indexOf(quote, first + 1);
      while (close >= 0 && line[close + 1] === quote) close = line.indexOf(quote, close + 2);
      if (close < 0) throw illegalArgument("Unmatched quote");
      end = skipBlanks(close + 1);
      if (end < line.length && line[end] !== separator) {
        throw illegalArgument(`character '${line[end]}' after quoted field at ${end}`);
      }
      yield line
        .slice(first + 1, close)
        .split(quote + quote)
        .join(quote);
    } else {
      end = line.indexOf(separator, start);
      if (end < 0) end = line.length;
      const cell = line.slice(start, end);
      const illegal = Math.max(cell.indexOf(quote), cell.search(/[\r\n]/));
      if (illegal >= 0) throw illegalArgument(`Illegal character inside unquoted field at ${start + illegal}`);
      yield trims ? cell.trim() : cell;
    }
  }
}

export function csv(options: Options): Processor {
  const character = (key: string, fallback: string): string => {
    const text = options.string(key) ?? fallback;
    if (text.length !== 1) throw options.fail(key, `${key} has to be single character like ${fallback}`);
    return text;
  };
  const dialect = {
    separator: character("separator", ","),
    quote: character("quote", '"'),
    trims: options.boolean("trim"),
  };
  const targets = options.strings("target_fields") ?? options.missing("target_fields");
  if (targets.length === 0) throw options.fail("target_fields", "target fields list can't be empty");
  const emptyValue = options.any("empty_value");
  return withText(options, "cannot process it.", (line, document) => {
    const cells = cellsOf(line, dialect);
    for (const target of targets) {
      const cell = cells.next().value;
      if (cell === undefined) return;
      if (cell !== "") document.set(target, made(cell));
      else if (emptyValue !== undefined) document.set(target, deepCopy(emptyValue));
    }
  });
}
