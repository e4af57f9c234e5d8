import { illegalArgument } from "../../base/errors.js";
import { JavaList, JavaMap, toText } from "../../script/values.js";
import { ordinaryPath, wrongType, type IngestDocument } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";

function checkParents(document: IngestDocument, path: string): void {
  for (let dot = path.indexOf("."); dot > 0; dot = path.indexOf(".", dot + 1)) {
    const parent = document.find(path.slice(0, dot));
    if (parent === undefined) return;
    if (parent instanceof JavaMap || parent instanceof JavaList || parent === null) continue;
    throw illegalArgument(
      `cannot expand [${path}], because [${path.slice(0, dot)}] is not an object field, but a value field`,
    );
  }
}

export function dotExpander(options: Options): Processor {
  const field = options.required("field");
  const path = options.string("path");
  const override = options.boolean("override");
  if (field !== "*" && !field.includes("."))
    throw options.fail("field", "field does not contain a dot and is not a wildcard");
  if (field.startsWith(".") || field.endsWith(".")) throw options.fail("field", "Field can't start or end with a dot");
  if (field.includes("..")) throw options.fail("field", "No space between dots");
  return (document) => {
    const owner = path === undefined ? document.ctx : document.get(path);
    if (owner === null) return;
    if (!(owner instanceof JavaMap)) throw wrongType(path!, owner, "util.Map");
    for (const key of field === "*" ? owner.entries().map(([each]) => toText(each)) : [field]) {
      if (!key.includes(".") || !owner.has(key)) continue;
      const target = path === undefined ? ordinaryPath(key) : `${path}.${key}`;
      checkParents(document, target);
      const value = owner.get(key);
      if (override || document.find(target) === undefined) document.set(target, value);
      else document.append(target, value instanceof JavaList ? value.items : [value]);
      owner.delete(key);
    }
  };
}
