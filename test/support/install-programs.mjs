import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

export const CACHES = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
const WITH_VERSION_VERB = ["etcdctl", "helm", "weed"];
const runs = (program) =>
  spawnSync(program, [WITH_VERSION_VERB.includes(program) ? "version" : "--version"]).status === 0;

/** Options with which apt-get keeps its package lists and downloads below `work`. */
export function privateApt(work) {
  const lists = join(work, "lists");
  mkdirSync(join(lists, "partial"), { recursive: true });
  const options = [`Dir::State::lists=${lists}`, `Dir::Cache=${work}`, "APT::Sandbox::User=root"];
  return ["-qq", ...options.flatMap((option) => ["-o", option])];
}

/** By the program that each needs. Each installs below `work`, and returns the directory of the programs. */
const INSTALLERS = {
  // Unpacked, not installed: installing the package would start a service.
  "apt-get"({ debian }, work, run) {
    const apt = privateApt(work);
    mkdirSync(join(work, "package"));
    run("apt-get", [...apt, "update"], work);
    run("apt-get", [...apt, "download", ...debian], join(work, "package"));
    for (const file of readdirSync(join(work, "package"))) run("dpkg", ["-x", join("package", file), "root"], work);
    return join(work, "root", "usr", "bin");
  },
  micromamba({ name }, work, run) {
    run(
      "micromamba",
      ["create", "-qy", "-p", join(work, "root"), "--override-channels", "-c", "conda-forge", name],
      work,
    );
    return join(work, "root", "bin");
  },
};

function install(installer, wanted, cache) {
  mkdirSync(cache, { recursive: true });
  const work = mkdtempSync(join(cache, "work-"));
  try {
    const run = (program, args, cwd) => execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
    const directory = installer(wanted, work, run);
    for (const program of wanted.programs) renameSync(join(directory, program), join(cache, program));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/**
 * Uses the `programs` on PATH. If one is missing, installs all into a cache directory and adds that to PATH. They come
 * from the packages `debian`, if there are any, or else from conda-forge's package `name`.
 */
export function putOnPath(wanted) {
  const { name, programs } = wanted;
  if (programs.every(runs)) return;
  const cache = join(CACHES, `trawl-${name}`);
  process.env.PATH += delimiter + cache;
  for (const [program, installer] of Object.entries(INSTALLERS)) {
    if (programs.every(runs) || !runs(program) || (program === "apt-get" && !wanted.debian)) continue;
    console.log(`Installing ${name} into ${cache} with ${program}`);
    try {
      install(installer, wanted, cache);
    } catch (error) {
      console.log(`That failed: ${error.message}`);
    }
  }
  if (!programs.every(runs)) {
    throw new Error(`${programs.join(" and ")} could not be installed with apt-get or micromamba: put them on PATH`);
  }
}
