#!/usr/bin/env node
// Runs HTTP cases against an Elasticsearch-compatible server. Node 20, no dependencies.
//
//   run.mjs --url URL [--opensearch] [FILE...]      (no FILE: every .json beside this script)
//
// A case is {"about", "steps"}. It works in an index of its own, written {index} in paths and
// bodies and deleted afterwards, and stops at its first failing step. A step has:
//   request     "METHOD /path"; the path is sent exactly as written
//   json        a body, or
//   text        a body sent verbatim (the way to write integers above 2^53), or
//   lines       an NDJSON body: strings verbatim, anything else as JSON, each followed by \n
//   headers     extra request headers;  gzip: true compresses the body
//   status      the expected status or a list of them (default: any 2xx)
//   expect      {path: value}; a path is dotted, and * maps over an array. Key order is ignored.
//   unordered   like expect, for arrays whose order does not matter
//   contains    strings that the raw response must hold, once whitespace between tokens is removed
//   opensearch  what OpenSearch 3.5 does instead of the right thing stated in the step. With
//               --opensearch such a step has to fail, which checks the case and the mark together.
// "errors": true (unless the step expects on "errors") and failed shards always fail a step.
import { readFileSync, readdirSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";

const { values: options, positionals } = parseArgs({
  options: { url: { type: "string" }, opensearch: { type: "boolean" } },
  allowPositionals: true,
});
if (!options.url) {
  console.error("usage: run.mjs --url URL [--opensearch] [FILE...]");
  process.exit(2);
}
const base = new URL(options.url);
const here = fileURLToPath(new URL(".", import.meta.url));
const files = positionals.length
  ? positionals
  : readdirSync(here)
      .filter((name) => name.endsWith(".json"))
      .sort()
      .map((name) => join(here, name));
const show = (value) => JSON.stringify(value);

// node:http rather than fetch, which rewrites paths and refuses a GET with a body.
function send(step, index) {
  const [method, path] = step.request.replaceAll("{index}", index).split(" ");
  const ndjson = step.lines?.map((line) => `${typeof line === "string" ? line : show(line)}\n`).join("");
  const text = step.text ?? ndjson ?? show(step.json);
  const headers = {};
  let body;
  if (text !== undefined) {
    body = Buffer.from(text.replaceAll("{index}", index));
    if (step.gzip) [body, headers["content-encoding"]] = [gzipSync(body), "gzip"];
    headers["content-type"] = /\/_(bulk|msearch)(\?|$)/.test(path) ? "application/x-ndjson" : "application/json";
    headers["content-length"] = body.length;
  }
  return new Promise((resolve, reject) => {
    const settings = {
      method,
      path: base.pathname.replace(/\/$/, "") + path,
      headers: { ...headers, ...step.headers },
      agent: false,
      signal: AbortSignal.timeout(30_000),
    };
    (base.protocol === "https:" ? https : http)
      .request(base, settings, (response) => {
        const decode = (bytes) => (response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes);
        response
          .toArray()
          .then((chunks) => ({ status: response.statusCode, raw: decode(Buffer.concat(chunks)).toString() }))
          .then(resolve, reject);
      })
      .on("error", reject)
      .end(body);
  });
}

function pick(value, [key, ...rest]) {
  if (key === undefined) return value;
  if (value === null || typeof value !== "object") return undefined;
  if (key === "*") return Object.values(value).map((item) => pick(item, rest));
  return Object.hasOwn(value, key) ? pick(value[key], rest) : undefined;
}

// Returns what is wrong with the response, or undefined.
function check(step, { status, raw }) {
  const excerpt = raw.slice(0, 300);
  if (!(step.status ? [step.status].flat().includes(status) : status >= 200 && status < 300)) {
    return `status ${status}, expected ${step.status ?? "2xx"}: ${excerpt}`;
  }
  let body;
  try {
    if (!step.request.startsWith("HEAD ")) body = JSON.parse(raw);
  } catch {
    return `not JSON: ${excerpt}`;
  }
  if (body?.errors && step.expect?.errors === undefined) return `item errors: ${excerpt}`;
  if (body?._shards?.failed) return `failed shards: ${excerpt}`;
  const sorted = (list) => (Array.isArray(list) ? list.map(show).sort() : list);
  for (const [wanted, normal] of [
    [step.expect, (value) => value],
    [step.unordered, sorted],
  ]) {
    for (const [path, value] of Object.entries(wanted ?? {})) {
      const got = pick(body, path.split("."));
      if (!isDeepStrictEqual(normal(got), normal(value))) return `${path} is ${show(got)}, expected ${show(value)}`;
    }
  }
  const compact = raw.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
  const absent = step.contains?.find((text) => !compact.includes(text));
  return absent && `response lacks ${absent}: ${compact.slice(0, 600)}`;
}

async function run(file) {
  const { steps } = JSON.parse(readFileSync(file, "utf8"));
  const index = `case-${Math.random().toString(36).slice(2, 10)}`;
  try {
    for (const [at, step] of steps.entries()) {
      let fault = check(step, await send(step, index));
      if (options.opensearch && step.opensearch) fault = fault ? undefined : "marked as differing, yet it passed";
      if (fault) return `step ${at + 1} (${step.request}): ${fault}`;
    }
  } finally {
    await send({ request: "DELETE /{index}" }, index).catch(() => {});
  }
}

let failed = 0;
for (const file of files) {
  const fault = await run(file).catch((error) => String(error));
  if (fault) failed++;
  console.log(fault ? `FAIL ${basename(file)}: ${fault}` : `ok   ${basename(file)}`);
}
console.log(`${files.length - failed} passed, ${failed} failed`);
process.exitCode = failed || !files.length ? 1 : 0;
