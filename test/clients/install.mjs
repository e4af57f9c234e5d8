import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CACHES, privateApt } from "../support/install-programs.mjs";

const CACHE = join(CACHES, "trawl-clients");
const ATTEMPTS = 3;
const MANIFESTS = ["package.json", "package-lock.json"];
const DEBIAN = [
  "python3-elasticsearch",
  "elasticsearch-curator",
  "rsyslog",
  "rsyslog-elasticsearch",
  "prometheus-elasticsearch-exporter",
];
const JAEGER = "jaeger-all-in-one=1.31";

const run = (program, args, cwd) => promisify(execFile)(program, args, { cwd });

/** Each fills the directory `root`, and may leave other files in `work`. It runs again when what it `wants` changes. */
const SOURCES = {
  npm: {
    wants: MANIFESTS.map((name) => readFileSync(join(import.meta.dirname, name), "utf8")),
    async install(root) {
      mkdirSync(root);
      for (const name of MANIFESTS) copyFileSync(join(import.meta.dirname, name), join(root, name));
      await run("npm", ["ci", "--prefix", root, "--ignore-scripts", "--no-audit", "--no-fund"], root);
    },
  },
  // Unpacked with whatever they need and the system lacks. Installing them would start services.
  debian: {
    wants: DEBIAN,
    async install(root, work) {
      const apt = [...privateApt(work), "-o", "Debug::NoLocking=true"];
      const archives = join(work, "archives");
      mkdirSync(join(archives, "partial"), { recursive: true });
      await run("apt-get", [...apt, "update"]);
      await run("apt-get", [...apt, "install", "--download-only", "--reinstall", "--no-install-recommends", ...DEBIAN]);
      for (const file of readdirSync(archives).filter((name) => name.endsWith(".deb")))
        await run("dpkg", ["-x", join(archives, file), root]);
    },
  },
  conda: {
    wants: [JAEGER],
    install: (root) =>
      run("micromamba", ["create", "-qy", "-p", root, "--override-channels", "-c", "conda-forge", JAEGER]),
  },
};

/** A directory is given its name only when it is complete. */
async function provide(name, { wants, install }) {
  const directory = join(CACHE, `${name}-${createHash("sha256").update(wants.join()).digest("hex").slice(0, 12)}`);
  for (let attempt = 1; !existsSync(directory); attempt++) {
    console.log(`Installing clients into ${directory}`);
    const work = mkdtempSync(join(CACHE, "work-"));
    try {
      await install(join(work, "root"), work);
      renameSync(join(work, "root"), directory);
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      console.log(`That failed: ${error.message}`);
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  }
  return directory;
}

/** Resolves with the directory of each source. */
export async function installClients() {
  mkdirSync(CACHE, { recursive: true });
  const installing = Object.entries(SOURCES).map(async ([name, source]) => [name, await provide(name, source)]);
  return Object.fromEntries(await Promise.all(installing));
}
