/** Java's and Oniguruma's regular expressions, put in the syntax of RE2. */
import { illegalArgument } from "../errors.js";

/** In `grok` only named groups capture, `(?m)` lets a dot match a line break, and `\h` is a hex digit. */
export type Dialect = "java" | "grok";

export interface Lookaround {
  readonly kind: "ahead" | "behind";
  readonly isNegated: boolean;
  readonly pattern: Translation;
}

/** What a capturing group of the translation is for. RE2 has no lookaround, so an empty group marks its place. */
export type Group = { readonly kind: "capture"; readonly name?: string } | Lookaround;

export interface Translation {
  readonly source: string;
  readonly groups: readonly Group[];
}

const MAX_LOOKAROUND_DEPTH = 8;
const MAX_FLAGS_LENGTH = 400;
/** It may lack its end, so that no text is scanned twice. RE2 then refuses it. */
const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*(?:\]|\\?$)`;
const TOKEN = new RegExp(
  [
    String.raw`\\Q[^]*?(?:\\E|$)`,
    String.raw`\\(?:u[\da-fA-F]{4}|[pPx]\{\w*\}|[^])`,
    CLASS,
    String.raw`\(\?(?:<[=!]|P?<[^>]{1,500}>|[>=!]|[a-zA-Z-]*[:)]|#[^)]{0,1000}\))`,
    String.raw`(?:[*+?]|\{\d+(?:,\d*)?\}|\{,\d+\})[+?]?`,
    "[^]",
  ].join("|"),
  "g",
);
const POSIX_CLASS = /^\\p\{(Alpha|Digit|Alnum|Upper|Lower|Punct|Space|Blank|XDigit|Cntrl|Print|Graph|ASCII)\}$/;

/** The inside of a character class that stands for an escape which RE2 lacks. */
function spelledOut(escape: string, dialect: Dialect): string | undefined {
  if (escape === "\\h") return dialect === "grok" ? "0-9a-fA-F" : " \\t\\xA0";
  if (escape === "\\e") return "\\x1B";
  if (/^\\u.{4}$/.test(escape)) return `\\x{${escape.slice(2)}}`;
  const name = POSIX_CLASS.exec(escape)?.[1];
  return name && `[:${name.toLowerCase()}:]`;
}

function translateClass(token: string, dialect: Dialect): string {
  if (token.includes("&&")) throw illegalArgument("intersections of character classes are not supported");
  return token.replace(/\\(?:u[\da-fA-F]{4}|p\{\w*\}|[^])/g, (escape) => spelledOut(escape, dialect) ?? escape);
}

function translateEscape(token: string, dialect: Dialect): string {
  if (/^\\[1-9k]$/.test(token)) throw illegalArgument("back references are not supported");
  if (token === "\\Z") return "\\z";
  if (token === "\\R") return "(?:\\r\\n|[\\n\\r])";
  const characters = spelledOut(token, dialect);
  return characters ? `[${characters}]` : token;
}

const LOOKAROUND = /^\(\?(<?)([=!])$/;
const UNBOUNDED = /^(?:[*+]|\{\d+,\})/;
const opens = (token: string): boolean => token[0] === "(" && !token.endsWith(")");

/** The place of the parenthesis that closes the one at `start`. */
function closingOf(tokens: readonly string[], start: number): number {
  for (let at = start, depth = 0; at < tokens.length; at++) {
    if (opens(tokens[at])) depth++;
    else if (tokens[at] === ")" && --depth === 0) return at;
  }
  throw illegalArgument("missing closing )");
}

function translateOpening(token: string, dialect: Dialect, groups: Group[]): string {
  if (token.startsWith("(?#")) return "";
  if (token === "(?>" || (token === "(" && dialect === "grok")) return "(?:";
  if (token !== "(" && !token.endsWith(">")) return dialect === "grok" ? token.replace("m", "s") : token;
  groups.push({ kind: "capture", name: token === "(" ? undefined : token.slice(token.indexOf("<") + 1, -1) });
  return "(";
}

/** `inherited` are the inline flags that hold where a lookaround stands. */
function translate(tokens: readonly string[], dialect: Dialect, inherited: string, depth: number): Translation {
  if (depth > MAX_LOOKAROUND_DEPTH) throw illegalArgument("lookarounds are nested too deeply");
  const groups: Group[] = [];
  const outerFlags: string[] = [];
  let flags = inherited;
  let source = inherited;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    const [, behind, sign] = LOOKAROUND.exec(token) ?? [];
    if (sign) {
      const inner = tokens.slice(at + 1, (at = closingOf(tokens, at)));
      if (behind && inner.some((each) => UNBOUNDED.test(each)))
        throw illegalArgument("a lookbehind must have a greatest length");
      const pattern = translate(inner, dialect, flags, depth + 1);
      if (pattern.groups.some(({ kind }) => kind === "capture")) throw illegalArgument("a lookaround may not capture");
      groups.push({ kind: behind ? "behind" : "ahead", isNegated: sign === "!", pattern });
      source += "()";
    } else if (token[0] === "(") {
      const opening = translateOpening(token, dialect, groups);
      if (opens(token)) outerFlags.push(flags);
      if (opening.length > "(?:".length) flags += `${opening.slice(0, -1)})`;
      if (flags.length > MAX_FLAGS_LENGTH) throw illegalArgument("it changes its flags too often");
      source += opening;
    } else {
      if (token === ")") flags = outerFlags.pop() ?? flags;
      source += translateAtom(token, dialect);
    }
  }
  return { source, groups };
}

function translateAtom(token: string, dialect: Dialect): string {
  if (token[0] === "\\") return translateEscape(token, dialect);
  if (token[0] === "[") return translateClass(token, dialect);
  return token.length === 1 ? token : token.replace(/^\{,/, "{0,").replace(/\+$/, "");
}

/** Atomic groups and possessive quantifiers become plain ones. What they are for, a bound on time, holds anyway. */
export function translatePattern(pattern: string, dialect: Dialect): Translation {
  return translate(pattern.match(TOKEN) ?? [], dialect, dialect === "grok" ? "(?m)" : "", 0);
}

const REPEAT = /^\{(\d+)(,(\d*))?\}/;
/** A class such as `\pL` has hundreds of ranges, which all its repeats share. */
const UNICODE_CLASS_INSTRUCTIONS = 40;

/** About how many instructions a translation compiles to. RE2 writes repeats out, so a short one can be huge. */
export function compiledSize({ source }: Translation): number {
  const outer: number[] = [];
  // Of the group that is open, and of the part of that which a repeat would apply to.
  let [size, last] = [0, 0];
  for (const token of source.match(TOKEN) ?? []) {
    const [repeat, least, range, most] = REPEAT.exec(token) ?? [];
    if (repeat) {
      const repeated = (last + (range ? 1 : 0)) * Math.max(1, Number(most || least));
      size += repeated - last;
      last = repeated;
    } else if (opens(token)) {
      outer.push(size);
      size = last = token === "(" ? 2 : 0;
    } else if (token === ")") {
      last = Math.max(1, size);
      size += outer.pop() ?? 0;
    } else if (token[0] === "(" || /^(?:[*+?]|\\Q\\E$)/.test(token)) {
      size++;
      last++;
    } else {
      last = 1;
      size += token.startsWith("\\Q") ? token.length : 1;
    }
  }
  return size + UNICODE_CLASS_INSTRUCTIONS * (source.match(/\\p/gi)?.length ?? 0);
}
