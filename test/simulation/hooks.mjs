// Module hooks: the simulator's TypeScript is transpiled as it loads, and its imports of node/ are served from dist/.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { transformSync } from "@swc/core";
import { plant, PLANTED_BUGS } from "./planted-bugs.mjs";

const [SOURCES, BUILT, TESTS] = ["node/", "dist/node/", "test/"].map(
  (path) => new URL(`../../${path}`, import.meta.url).href,
);
const filesToPatch = new Set();

export function initialize({ plantsBugs }) {
  if (plantsBugs) for (const [file] of Object.values(PLANTED_BUGS).flat()) filesToPatch.add(file);
}

export function resolve(specifier, context, next) {
  if (!context.parentURL?.startsWith(TESTS) || !/^\..*\.js$/.test(specifier)) return next(specifier, context);
  const { href } = new URL(specifier, context.parentURL);
  return next(href.startsWith(SOURCES) ? href.replace(SOURCES, BUILT) : href.replace(/js$/, "ts"), context);
}

export function load(url, context, next) {
  if (url.startsWith(TESTS) && url.endsWith(".ts")) return transpiled(read(url));
  const file = url.replace(BUILT, "").replace(/js$/, "ts");
  return filesToPatch.has(file) ? transpiled(plant(file, read(SOURCES + file))) : next(url, context);
}

function read(url) {
  return readFileSync(fileURLToPath(url), "utf8");
}

function transpiled(source) {
  const jsc = { target: "es2022", parser: { syntax: "typescript" }, transform: { useDefineForClassFields: true } };
  return { format: "module", source: transformSync(source, { swcrc: false, jsc }).code, shortCircuit: true };
}
