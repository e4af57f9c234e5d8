const CONTROLS = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" }));

/** Reads the backslash escapes that rules in settings may hold, such as `\n` and `\u0020`. */
export function unescapeRule(text: string): string {
  return text.replace(/\\(?:u([0-9a-fA-F]{4})|([^]))/g, (_, hex: string | undefined, letter: string) =>
    hex === undefined ? (CONTROLS.get(letter) ?? letter) : String.fromCharCode(parseInt(hex, 16)),
  );
}
