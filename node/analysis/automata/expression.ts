export const MAX_CODE_POINT = 0x10ffff;

/** Code points from the first to the second, both included. */
export type CodePointRange = readonly [number, number];

export interface Characters {
  readonly kind: "characters";
  readonly ranges: readonly CodePointRange[];
}

/** A regular expression over code points, as it was written. */
export type Expression =
  | Characters
  | { readonly kind: "sequence" | "union" | "intersection"; readonly parts: readonly Expression[] }
  | { readonly kind: "repeat"; readonly body: Expression; readonly min: number; readonly max: number }
  | { readonly kind: "complement"; readonly body: Expression };

export const ANY_CHARACTER: Expression = { kind: "characters", ranges: [[0, MAX_CODE_POINT]] };
export const ANY_TEXT: Expression = { kind: "repeat", body: ANY_CHARACTER, min: 0, max: Infinity };

/** One code point. As in Lucene, only ASCII letters have another case. */
export function character(codePoint: number, ignoreCase = false): Characters {
  const ranges: CodePointRange[] = [[codePoint, codePoint]];
  const lower = codePoint | 0x20;
  if (ignoreCase && lower >= 0x61 && lower <= 0x7a) ranges.push([codePoint ^ 0x20, codePoint ^ 0x20]);
  return { kind: "characters", ranges };
}

export function literal(text: string, ignoreCase = false): Expression {
  return { kind: "sequence", parts: codePoints(text).map((codePoint) => character(codePoint, ignoreCase)) };
}

export function codePoints(text: string): number[] {
  return Array.from(text, (letter) => letter.codePointAt(0)!);
}

/** `*` stands for any text and `?` for one character; a backslash takes the meaning from the next character. */
export function wildcardExpression(pattern: string, ignoreCase = false): Expression {
  const letters = [...pattern];
  const parts: Expression[] = [];
  for (let i = 0; i < letters.length; i++) {
    if (letters[i] === "*") {
      if (parts.at(-1) !== ANY_TEXT) parts.push(ANY_TEXT);
    } else if (letters[i] === "?") {
      parts.push(ANY_CHARACTER);
    } else {
      if (letters[i] === "\\" && i + 1 < letters.length) i++;
      parts.push(character(letters[i].codePointAt(0)!, ignoreCase));
    }
  }
  return { kind: "sequence", parts };
}
