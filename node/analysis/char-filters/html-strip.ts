import { createRequire } from "node:module";
import type * as Entities from "entities/decode";
import type { JsonFields } from "../../base/json-fields.js";
import { listOption, type CharFilter } from "../components.js";
import { EditedText } from "./edited-text.js";

/** These vanish. Any other tag parts words, so it becomes a line break. */
const INLINE_TAGS = new Set(
  `a abbr acronym b basefont bdo big cite code dfn em font i img input kbd label q s samp select small span strike
  strong sub sup textarea tt u var`.split(/\s+/),
);

interface Markup {
  readonly end: number;
  /** Nothing if it is to stay as it is. */
  readonly replacement: string | undefined;
}

export function htmlStripFilter(options: JsonFields): CharFilter {
  const { decodeHTMLStrict } = createRequire(import.meta.url)("entities/decode") as typeof Entities;
  const kept = new Set(listOption(options, "escaped_tags")?.map((tag) => tag.toLowerCase()));
  options.integer("read_ahead");
  return {
    normalizes: false,
    filter(text, most) {
      const edited = new EditedText(text, most);
      const opening = /&#?\w{1,32};|<(?:!--|!\[CDATA\[|[!?]|\/?[\p{L}_:][\p{L}\d_:.-]*)/gu;
      for (let match; (match = opening.exec(text));) {
        const [head] = match;
        if (head === "<![CDATA[") {
          opening.lastIndex = unwrapCharacterData(text, edited, match.index, opening.lastIndex);
          continue;
        }
        const markup = head.startsWith("&")
          ? { end: opening.lastIndex, replacement: decodeHTMLStrict(head).replace("\u00a0", " ") }
          : readMarkup(text, head.toLowerCase(), opening.lastIndex, kept);
        if (markup.replacement !== undefined) edited.replace(match.index, markup.end, markup.replacement);
        opening.lastIndex = markup.end;
      }
      return edited;
    },
  };
}

/** The content stays as it is. Returns where the section ends. */
function unwrapCharacterData(text: string, edited: EditedText, start: number, contentStart: number): number {
  edited.replace(start, contentStart, "");
  const contentEnd = text.indexOf("]]>", contentStart);
  if (contentEnd < 0) return text.length;
  edited.replace(contentEnd, contentEnd + 3, "");
  return contentEnd + 3;
}

/** Reads the rest of the markup that `head` began. Every character is looked at a bounded number of times. */
function readMarkup(text: string, head: string, from: number, kept: ReadonlySet<string>): Markup {
  const after = (closer: RegExp): number => {
    closer.lastIndex = from;
    return closer.test(text) ? closer.lastIndex : text.length;
  };
  if (head === "<!--") return { end: after(/-->/g), replacement: "" };
  if (head === "<!" || head === "<?") return { end: after(/>/g), replacement: "" };
  const end = endOfTag(text, from);
  const name = head.replace(/^<\/?/, "");
  if (text[end - 1] !== ">" || kept.has(name)) return { end, replacement: undefined };
  if (head === "<script") return { end: after(/<\/script\s*>/gi), replacement: "\n" };
  if (head === "<style") return { end: after(/<\/style\s*>/gi), replacement: "\n" };
  return { end, replacement: INLINE_TAGS.has(name) ? "" : "\n" };
}

/** Just past the tag's `>`, or else at the `<` or the end of text that shows that this was no tag. */
function endOfTag(text: string, from: number): number {
  let previous = "";
  for (let at = from; at < text.length; at++) {
    const letter = text[at];
    if (letter === ">") return at + 1;
    if (letter === "<") return at;
    if (previous === "=" && (letter === '"' || letter === "'")) at = Math.max(at, text.indexOf(letter, at + 1));
    if (letter > " ") previous = letter;
  }
  return text.length;
}
