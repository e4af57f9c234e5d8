import type { Mapping } from "./mapping.js";

export function isTimeField(mapping: Mapping, name: string): boolean {
  const type = mapping.field(name)?.type;
  return type === "date" || type === "date_nanos";
}
