import { illegalArgument } from "../base/errors.js";
import type { Settings } from "../base/settings.js";
import type { SortField } from "./segment/segment-options.js";

/** Reads `index.sort.*`, or throws a 400. Whether the fields can be sorted on is for the caller to check. */
export function readIndexSort(settings: Settings): SortField[] {
  const fields = list(settings, "index.sort.field") ?? [];
  const column = <const T extends string>(name: string, choices: readonly T[], problem: string): T[] => {
    const values = list(settings, `index.sort.${name}`);
    if (values && values.length !== fields.length) {
      throw illegalArgument(
        `index.sort.field:[${fields.join(", ")}] index.sort.${name}:[${values.join(", ")}], size mismatch`,
      );
    }
    return (values ?? []).map((value) => {
      const choice = choices.find((word) => word === value.toLowerCase());
      if (choice === undefined) throw illegalArgument(`${problem}[${value}], must be one of [${choices.join(", ")}]`);
      return choice;
    });
  };
  const orders = column("order", ["asc", "desc"], "Illegal sort order:");
  const modes = column("mode", ["min", "max"], "Illegal sort mode:");
  const missing = column("missing", ["_last", "_first"], "Illegal missing value:");
  return fields.map((field, i) => ({
    field,
    descending: orders[i] === "desc",
    mode: modes[i] ?? (orders[i] === "desc" ? "max" : "min"),
    missing: missing[i] === "_first" ? "first" : "last",
  }));
}

function list(settings: Settings, name: string): readonly string[] | undefined {
  const value = settings[name] as Settings[string] | undefined;
  return typeof value === "string" ? value.split(",").map((item) => item.trim()) : value;
}
