/** A fault in a script's text. */
export class CompileError extends Error {
  constructor(
    reason: string,
    readonly at: number,
  ) {
    super(reason);
  }
}

export interface Token {
  readonly kind: "word" | "number" | "string" | "regex" | "symbol" | "end";
  /** As it is written. */
  readonly text: string;
  readonly at: number;
}

const SPACE = /(?:\s+|\/\/[^\n\r]*|\/\*[^]*?\*\/)*/y;
const REGEX = /\/(?:[^/\\\n]|\\[^\n])+\/[cilmsUux]*/y;
const PATTERNS = [
  ["word", /[A-Za-z_$][\w]*/y],
  ["number", /0[xX][\da-fA-F]+[lL]?|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?[lLfFdD]?/y],
  ["string", /"(?:[^"\\]|\\["\\])*"|'(?:[^'\\]|\\['\\])*'/y],
  ["symbol", />>>=?|<<=?|>>=?|===|!==|==~|=~|\?\.|\?:|::|->|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=?|[{}[\]().,;?:~]/y],
] as const;
const KEYWORDS_BEFORE_VALUES = ["return", "else", "in"];

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  const match = (pattern: RegExp, at: number): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(source)?.[0];
  };
  const read = (at: number): Token => {
    const regex = source[at] === "/" && !endsValue(tokens.at(-1)) && match(REGEX, at);
    if (regex) return { kind: "regex", text: regex, at };
    if (source.startsWith("/*", at)) throw new CompileError("unexpected end of script in a comment.", at);
    for (const [kind, pattern] of PATTERNS) {
      const text = match(pattern, at);
      if (text) return { kind, text, at };
    }
    const quote = source[at] === '"' || source[at] === "'";
    const advice = ` A string must be closed, and its only valid escape sequences are [\\\\] and [\\${source[at]}].`;
    throw new CompileError(`unexpected character [${source[at]}].${quote ? advice : ""}`, at);
  };
  for (let at = 0; ; at += tokens.at(-1)!.text.length) {
    at += match(SPACE, at)!.length;
    if (at === source.length) return [...tokens, { kind: "end", text: "<EOF>", at }];
    tokens.push(read(at));
  }
}

/** After a value a slash divides; anywhere else it starts a regular expression. */
function endsValue(token: Token | undefined): boolean {
  if (!token) return false;
  if (token.kind === "symbol") return [")", "]", "++", "--"].includes(token.text);
  return !KEYWORDS_BEFORE_VALUES.includes(token.text);
}
