// Runs the tests' TypeScript outside jest:  node --import ./test/support/typescript.mjs FILE.ts
import { existsSync } from "node:fs";
import { register } from "node:module";
import { fileURLToPath } from "node:url";

// Node loads this file again, on the thread that runs the hooks.
if (!import.meta.url.endsWith("?hooks")) {
  register(`${import.meta.url}?hooks`);
  process.setSourceMapsEnabled(true);
}

export function resolve(specifier, context, next) {
  if (!specifier.startsWith(".") || !specifier.endsWith(".js")) return next(specifier, context);
  const source = new URL(specifier.replace(/\.js$/, ".ts"), context.parentURL);
  return next(existsSync(source) ? source.href : specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith(".ts")) return next(url, context);
  const { transformFile } = await import("@swc/core");
  const options = { sourceMaps: "inline", jsc: { target: "es2022", parser: { syntax: "typescript" } } };
  return { format: "module", source: (await transformFile(fileURLToPath(url), options)).code, shortCircuit: true };
}
