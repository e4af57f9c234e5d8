/** A document as one line of JSON, or why there is none. `line` is where it starts in its file. */
export type Row = { readonly line: number } & ({ readonly json: string } | { readonly problem: string });

/** Text that should be one JSON object. It is checked but not rewritten, so its numbers keep their spelling. */
export function jsonRow(line: number, text: string): Row {
  try {
    JSON.parse(text);
  } catch (error) {
    return { line, problem: `not valid JSON: ${(error as Error).message.replace(/\s+/g, " ")}` };
  }
  const json = text
    .split(/[\r\n]/)
    .map((part) => part.trim())
    .join("");
  return json.startsWith("{") ? { line, json } : { line, problem: "a document must be a JSON object" };
}
