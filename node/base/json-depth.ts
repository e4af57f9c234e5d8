import { contentError } from "./errors.js";

/** The same as for documents. Code that walks a value by recursion can rely on it. */
const MAX_JSON_DEPTH = 1000;

const [QUOTE, BACKSLASH, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\[]{}');

/** Looks at the text, so that the refusal comes before anything has been built. */
export function checkJsonDepth(text: string): void {
  if (text.length <= 2 * MAX_JSON_DEPTH) return;
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) isInString = !isInString;
    else if (isInString) at += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) depth--;
    else if ((code === OPEN_BRACKET || code === OPEN_BRACE) && ++depth > MAX_JSON_DEPTH) {
      throw contentError(`JSON may be nested at most [${MAX_JSON_DEPTH}] deep`);
    }
  }
}
