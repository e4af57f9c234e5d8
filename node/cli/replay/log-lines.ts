import { createReadStream } from "node:fs";
import { isObject, parseJson, type JsonObject } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { SLOW_SEARCH } from "../../shards/slow-log/slow-searches.js";

/** Far more than a slow log's longest line, even with every character escaped. */
const MAX_LINE_LENGTH = 4 * MIB;
const MAX_PREFIX_BRACES = 4;
/** Where Docker's files and log shippers put the line that they wrap. */
const WRAPPER_KEYS = ["log", "message"];

/** Other programs write to the same logs, so bytes that are not text are no error. Windows PowerShell saves UTF-16. */
async function* readLines(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = "";
  for await (const bytes of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8");
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    if (rest.length > MAX_LINE_LENGTH) lines[0] = "";
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
  yield rest;
}

/** The JSON object that a line ends with, whatever `kubectl logs` or the like has put before it. */
function objectIn(line: string): JsonObject | undefined {
  const end = line.lastIndexOf("}") + 1;
  let start = line.indexOf("{");
  for (let tries = 0; start >= 0 && tries < MAX_PREFIX_BRACES; tries++) {
    try {
      const json = parseJson(line.slice(start, end));
      return isObject(json) ? json : undefined;
    } catch {
      start = line.indexOf("{", start + 1);
    }
  }
  return undefined;
}

/** The lines about slow searches, each with its number. One that is cut short or garbled has no fields. */
export async function* slowSearchLines(path: string): AsyncGenerator<{ number: number; fields?: JsonObject }> {
  let number = 0;
  for await (const line of readLines(path)) {
    number++;
    if (!line.includes(SLOW_SEARCH) && !line.includes('"threshold":')) continue;
    const outer = objectIn(line);
    const wrapped = WRAPPER_KEYS.map((key) => outer?.[key]).find((text) => typeof text === "string");
    const fields = outer?.msg === undefined && wrapped !== undefined ? objectIn(wrapped) : outer;
    if (fields?.msg === SLOW_SEARCH) yield { number, fields };
    else if (!fields && line.includes('"phase":')) yield { number };
  }
}
