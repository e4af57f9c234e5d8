/**
 * Mustache with Elasticsearch's `toJson`, `join` and `url`. It reads script values, so a template can reach nothing
 * but its parameters, and it is metered like a script.
 */
import { TrawlError } from "../base/errors.js";
import { bounded, writeValue } from "./json-values.js";
import { made, meter } from "./meter.js";
import { JavaCollection, JavaList, JavaMap, joinTexts, toText, type Value } from "./values.js";

export type Escaping = "json" | "text" | "url";

type Part =
  | string
  | { readonly kind: "value"; readonly name: string; readonly raw: boolean }
  | { readonly kind: "#" | "^"; readonly name: string; readonly body: Part[] };

const MAX_NESTING = 100;
const ESCAPES: Record<Escaping, (text: string) => string> = {
  json: (text) => JSON.stringify(text).slice(1, -1),
  text: (text) => text,
  url: (text) => new URLSearchParams([["", text]]).toString().slice(1),
};

/** By default each rendering has a meter of its own. */
export function compileTemplate(
  source: string,
  escaping: Escaping,
  metered: (work: () => string) => string = bounded,
): (params: Value) => string {
  const parts = parseTemplate(source);
  return (params) => metered(() => render(parts, [params], ESCAPES[escaping]));
}

function parseTemplate(source: string): Part[] {
  const fail = (reason: string): TrawlError =>
    new TrawlError(400, "script_exception", reason, { script_stack: [], script: source, lang: "mustache" });
  const sections = [{ name: "", body: [] as Part[] }];
  let [open, close] = ["{{", "}}"];
  let at = 0;
  for (let start; (start = source.indexOf(open, at)) >= 0;) {
    const { body } = sections.at(-1)!;
    const closing = source[start + open.length] === "{" ? `}${close}` : close;
    const end = source.indexOf(closing, start + open.length);
    if (end < 0) throw fail("Improperly closed variable in query-template");
    body.push(source.slice(at, start));
    at = end + closing.length;
    const tag = source.slice(start + open.length, end).trim();
    const [kind, name] = [tag[0], tag.slice(1).trim()];
    if (kind === "#" || kind === "^") {
      const section = { kind, name, body: [] } satisfies Part;
      body.push(section);
      if (sections.push(section) > MAX_NESTING) throw fail(`Sections may be nested at most [${MAX_NESTING}] deep`);
    } else if (kind === "/") {
      const section = sections.pop()!;
      if (sections.length === 0 || (section.name !== name && functionOf(section.name) !== name)) {
        throw fail(`Mismatched start/end tags: ${section.name} != ${name} in query-template`);
      }
      const takesName = /^(tojson|join)$/i.test(functionOf(section.name));
      if (takesName && (section.body.length !== 1 || section.body[0] === "")) {
        throw fail(`Mustache function [${functionOf(section.name)}] must contain one and only one identifier`);
      }
    } else if (kind === "=") {
      [open, close] = name.slice(0, -1).trim().split(/\s+/);
      if (!open || !close) throw fail(`Invalid delimiter string: ${tag}`);
    } else if (kind === ">") throw fail(`Cannot expand '${name}' because partial templates are not supported`);
    else if (kind === "{" || kind === "&") body.push({ kind: "value", name, raw: true });
    else if (kind !== "!") body.push({ kind: "value", name: tag, raw: false });
  }
  if (sections.length > 1) throw fail(`Failed to close '${sections.at(-1)!.name}' tag`);
  return [...sections[0].body, source.slice(at)];
}

function functionOf(name: string): string {
  return name.startsWith("join delimiter=") ? "join" : name;
}

/** `scopes` has the innermost last. */
function render(parts: readonly Part[], scopes: readonly Value[], escape: (text: string) => string): string {
  meter.spend(parts.length * scopes.length + 1);
  const rendered = parts.map((part) => {
    if (typeof part === "string") return part;
    if (part.kind === "value") {
      const text = toText(find(part.name, scopes) ?? "");
      return made(part.raw ? text : escape(text));
    }
    const called = part.kind === "#" ? call(part.name, part.body, scopes, escape) : undefined;
    if (called !== undefined) return made(called);
    const value = find(part.name, scopes);
    const items =
      value instanceof JavaCollection
        ? value.values()
        : value === null || value === false || value === ""
          ? []
          : [value];
    if (part.kind === "^") return items.length === 0 ? render(part.body, scopes, escape) : "";
    return joinTexts(
      items.map((item) => render(part.body, [...scopes, item], escape)),
      "",
    );
  });
  return joinTexts(rendered, "");
}

/** Nothing if `name` is no function. */
function call(
  name: string,
  body: readonly Part[],
  scopes: readonly Value[],
  escape: (text: string) => string,
): string | undefined {
  const callee = functionOf(name).toLowerCase();
  if (callee === "url") return ESCAPES.url(render(body, scopes, escape));
  if (callee !== "tojson" && callee !== "join") return undefined;
  const value = find((body[0] as string).trim(), scopes);
  if (!(value instanceof JavaCollection || value instanceof JavaMap)) return escape(toText(value ?? ""));
  if (callee === "tojson") return writeValue(value);
  const delimiter = /^join delimiter='(.*)'$/s.exec(name)?.[1] ?? ",";
  return escape(value instanceof JavaMap ? toText(value) : joinTexts(value.values().map(toText), delimiter));
}

function find(name: string, scopes: readonly Value[]): Value {
  if (name === ".") return scopes.at(-1) ?? null;
  const steps = name.split(".");
  meter.spend(steps.length * scopes.length);
  for (const scope of scopes.toReversed()) {
    const value = child(scope, name) ?? steps.reduce<Value | undefined>(child, scope);
    if (value !== undefined) return value;
  }
  return null;
}

function child(parent: Value | undefined, name: string): Value | undefined {
  if (parent instanceof JavaMap) return parent.has(name) ? parent.get(name) : undefined;
  if (!(parent instanceof JavaList)) return undefined;
  return name === "size" ? parent.size : /^\d+$/.test(name) ? parent.items.at(Number(name)) : undefined;
}
