// Module hooks: TypeScript is transpiled as it loads, with the planted bugs if they are wanted.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { transformSync } from "@swc/core";
import { plant, PLANTED_BUGS } from "./planted-bugs.mjs";

const [SOURCES, TESTS] = ["node/", "test/"].map((path) => new URL(`../../${path}`, import.meta.url).href);
const isOurs = (url) => [SOURCES, TESTS].some((folder) => url?.startsWith(folder));
const filesToPatch = new Set();

export function initialize({ plantsBugs }) {
  if (plantsBugs) for (const [file] of Object.values(PLANTED_BUGS).flat()) filesToPatch.add(file);
}

export function resolve(specifier, context, next) {
  const isSource = isOurs(context.parentURL) && /^\..*\.js$/.test(specifier);
  return next(isSource ? specifier.replace(/js$/, "ts") : specifier, context);
}

export function load(url, context, next) {
  if (!isOurs(url) || !url.endsWith(".ts")) return next(url, context);
  const [file, text] = [url.replace(SOURCES, ""), readFileSync(fileURLToPath(url), "utf8")];
  const jsc = { target: "es2022", parser: { syntax: "typescript" }, transform: { useDefineForClassFields: true } };
  const { code } = transformSync(filesToPatch.has(file) ? plant(file, text) : text, { swcrc: false, jsc });
  return { format: "module", source: code, shortCircuit: true };
}
