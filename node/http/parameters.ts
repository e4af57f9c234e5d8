import { illegalArgument } from "../base/errors.js";
import { parseDuration } from "../base/units.js";
import type { Parameters } from "./route.js";

const INTEGER = /^[+-]?\d+$/;

export function decodePart(part: string): string {
  if (!part.includes("%")) return part;
  try {
    return decodeURIComponent(part);
  } catch {
    throw illegalArgument(`invalid escape sequence in the URL: [${part}]`);
  }
}

/** Of a repeated parameter the last counts. */
export function parseQueryString(query: string): Map<string, string> {
  const values = new Map<string, string>();
  if (query === "") return values;
  for (const pair of query.replaceAll("+", " ").split("&")) {
    const equals = pair.indexOf("=");
    if (equals >= 0) values.set(decodePart(pair.slice(0, equals)), decodePart(pair.slice(equals + 1)));
    else if (pair !== "") values.set(decodePart(pair), "");
  }
  return values;
}

export class UrlParameters implements Parameters {
  constructor(private readonly values: ReadonlyMap<string, string>) {}

  string(name: string): string | undefined {
    return this.values.get(name);
  }

  list(name: string): string[] | undefined {
    const value = this.values.get(name);
    if (value === undefined) return undefined;
    return value === "" || value.includes(",") ? value.split(",").filter((item) => item !== "") : [value];
  }

  boolean(name: string): boolean | undefined {
    const value = this.values.get(name);
    if (value === undefined) return undefined;
    if (value === "" || value === "true" || value === "false") return value !== "false";
    throw illegalArgument(
      `Failed to parse value [${value}] as only [true] or [false] are allowed.`,
      illegalArgument(`parameter [${name}] must be a boolean`),
    );
  }

  integer(name: string): number | undefined {
    const value = this.values.get(name);
    if (value === undefined) return undefined;
    if (INTEGER.test(value) && Number.isSafeInteger(Number(value))) return Number(value);
    throw illegalArgument(`Failed to parse int parameter [${name}] with value [${value}]`);
  }

  duration(name: string): number | undefined {
    const value = this.values.get(name);
    return value === undefined ? undefined : parseDuration(value, name);
  }
}
