import { APPLICATION_PATTERNS } from "./application-patterns.js";
import { BASIC_PATTERNS } from "./basic-patterns.js";

export const ECS_MODES = ["disabled", "v1"] as const;

/** A capture whose field depends on the mode: `%{NAME:legacy|ecs}`. Where a side is empty, nothing is captured. */
const TWO_NAMES = /%\{(\w+):([^{}|]*)\|([^{}|]*)\}/g;

const libraries = new Map<string, ReadonlyMap<string, string>>();

export function patternLibrary(mode: (typeof ECS_MODES)[number] = "disabled"): ReadonlyMap<string, string> {
  let library = libraries.get(mode);
  if (library) return library;
  const choose = (_: string, name: string, legacy: string, ecs: string): string => {
    const field = mode === "v1" ? ecs : legacy;
    return `%{${name}${field && `:${field}`}}`;
  };
  const lines = `${BASIC_PATTERNS}${APPLICATION_PATTERNS}`.split("\n").filter((line) => line !== "");
  library = new Map(
    lines.map((line) => {
      const space = line.indexOf(" ");
      return [line.slice(0, space), line.slice(space + 1).replace(TWO_NAMES, choose)];
    }),
  );
  libraries.set(mode, library);
  return library;
}
