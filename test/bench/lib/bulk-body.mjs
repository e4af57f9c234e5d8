import { Logs } from "./logs.mjs";

let logs;

/** A bulk of generated logs without ids, of just under `bytes`, so that it can be sent again and again. */
export function bulkBody(bytes, firstDocument = 0) {
  logs ??= new Logs(1, 1_000_000);
  const lines = [];
  for (let size = 0; ;) {
    const line = `{"index":{}}\n${JSON.stringify(logs.doc(firstDocument + lines.length))}\n`;
    if ((size += Buffer.byteLength(line)) > bytes) break;
    lines.push(line);
  }
  return { body: Buffer.from(lines.join("")), documents: lines.length };
}
