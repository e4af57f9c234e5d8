/** Java's and Oniguruma's regular expressions, put in the syntax of RE2. */
import { illegalArgument } from "../base/errors.js";

/** In `grok` only named groups capture, `(?m)` lets a dot match a line break, and `\h` is a hex digit. */
export type Dialect = "java" | "grok";

/** What a capturing group of the translation is for. */
export type Group =
  | { readonly kind: "capture"; readonly name?: string }
  /** It is empty, and the character after it must not be one of these. */
  | { readonly kind: "not-before"; readonly characters: string }
  /** It is empty, and what the pattern matches after it is only looked at. */
  | { readonly kind: "end" };

export interface Translation {
  readonly source: string;
  readonly groups: readonly Group[];
  readonly looksBehind: boolean;
}

const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\]`;
const TOKEN = new RegExp(
  [
    String.raw`\\Q[^]*?(?:\\E|$)`,
    String.raw`\\(?:u[\da-fA-F]{4}|[pPx]\{\w*\}|[^])`,
    CLASS,
    String.raw`\(\?!(?:${CLASS}|\\[^bBAzZ1-9]|[^\\.^$()[|])\)`,
    String.raw`\(\?(?:<[=!]|P?<[^>]{1,500}>|[>=!]|[a-zA-Z-]*[:)]|#[^)]*\))`,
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

/** Atomic groups and possessive quantifiers become plain ones: without backtracking there is nothing to save. */
export function translatePattern(pattern: string, dialect: Dialect): Translation {
  const tokens = pattern.match(TOKEN) ?? [];
  const groups: Group[] = [];
  /** For each open group, whether it is a lookahead. */
  const open: boolean[] = [];
  const capture = (group: Group, text: string): string => (groups.push(group), text);

  function opening(token: string): string {
    if (token.startsWith("(?#")) return "";
    if (token === "(?!") throw illegalArgument("a negative lookahead may hold only one character or class");
    if (token.startsWith("(?!")) return capture({ kind: "not-before", characters: token.slice(3, -1) }, "()");
    if (!token.endsWith(")")) open.push(token === "(?=");
    if (token === "(?=") return capture({ kind: "end" }, "()(?:");
    if (token === "(?>") return "(?:";
    if (token === "(") return dialect === "grok" ? "(?:" : capture({ kind: "capture" }, "(");
    if (token.endsWith(">")) return capture({ kind: "capture", name: token.slice(token.indexOf("<") + 1, -1) }, "(");
    return dialect === "grok" ? token.replace("m", "s") : token;
  }

  const parts = tokens.map((token, i) => {
    if (token[0] === "(") return opening(token);
    if (token[0] === "\\") return translateEscape(token, dialect);
    if (token[0] === "[") return translateClass(token, dialect);
    if (token === ")" && open.pop() && (open.length > 0 || (tokens[i + 1] ?? "|") !== "|")) {
      throw illegalArgument("a lookahead is supported only at the end of a pattern");
    }
    if (token.length === 1) return token;
    return token.replace(/^\{,/, "{0,").replace(/\+$/, "");
  });
  return { source: parts.join(""), groups, looksBehind: tokens.some((token) => /^\(\?<[=!]$/.test(token)) };
}
