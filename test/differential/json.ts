/** JSON in which 64-bit integers stay exact, written without the product's own parser. */
export type Json = ReturnType<typeof JSON.parse>;

const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
const MARK = "#bigint:";

export function parse(text: string): Json {
  if (!/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(TOKEN, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

export function stringify(json: Json): string {
  const text = JSON.stringify(json, (_, value: unknown) => (typeof value === "bigint" ? `${MARK}${value}` : value));
  return (text ?? "nothing").replace(/"#bigint:(-?\d+)"/g, "$1");
}

export function isContainer(json: Json): boolean {
  return typeof json === "object" && json !== null;
}

/** Every value that stands under this key, at any depth. */
export function under(json: Json, key: string): Json[] {
  if (!isContainer(json)) return [];
  return Object.entries(json).flatMap(([name, value]) => [...(name === key ? [value] : []), ...under(value, key)]);
}
