// Installs the project outside the checkout, from a tarball and from its Git URL, and uses each copy.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "../support/serve.mjs";

const project = join(import.meta.dirname, "..", "..");
const work = mkdtempSync(join(tmpdir(), "trawl-package-"));
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--loglevel=error"], { cwd, stdio: ["ignore", "ignore", "inherit"] });

async function installAndSearch(name, specifier) {
  const home = join(work, name);
  mkdirSync(home);
  writeFileSync(join(home, "package.json"), "{}");
  npm(home, "install", specifier);
  const node = await serve({ data: join(home, "data"), command: [join(home, "node_modules", ".bin", "trawl")] });
  try {
    const document = { title: "Nets and lines" };
    const request = { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(document) };
    assert.equal((await fetch(`${node.url}/books/_doc/1?refresh`, request)).status, 201);
    const { hits } = await (await fetch(`${node.url}/books/_search?q=nets`)).json();
    assert.deepEqual(
      hits.hits.map((hit) => hit._source),
      [document],
    );
  } finally {
    assert.equal(await node.end(), 0);
  }
  console.log(`ok   installed from ${name}`);
}

try {
  npm(project, "pack", "--pack-destination", work);
  await installAndSearch("tarball", join(work, readdirSync(work)[0]));
  await installAndSearch("git", `git+${pathToFileURL(project)}`);
  console.log("2 passed, 0 failed");
} finally {
  rmSync(work, { recursive: true });
}
