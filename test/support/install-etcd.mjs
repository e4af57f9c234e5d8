import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "trawl-etcd");
const PROGRAMS = ["etcd", "etcdctl"];
const runs = (program) => spawnSync(program, [program === "etcdctl" ? "version" : "--version"]).status === 0;

/** By the program that each needs. Each installs below `work`, and returns the directory of the programs. */
const INSTALLERS = {
  // Unpacked, not installed: installing the package would start a service. The package lists are our own as well.
  "apt-get"(work, run) {
    const lists = join(work, "lists");
    const apt = [
      "-qq",
      "-o",
      `Dir::State::lists=${lists}`,
      "-o",
      `Dir::Cache=${work}`,
      "-o",
      "APT::Sandbox::User=root",
    ];
    mkdirSync(join(lists, "partial"), { recursive: true });
    mkdirSync(join(work, "package"));
    run("apt-get", [...apt, "update"], work);
    run("apt-get", [...apt, "download", "etcd-server", "etcd-client"], join(work, "package"));
    for (const file of readdirSync(join(work, "package"))) run("dpkg", ["-x", join("package", file), "root"], work);
    return join(work, "root", "usr", "bin");
  },
  micromamba(work, run) {
    run(
      "micromamba",
      ["create", "-qy", "-p", join(work, "root"), "--override-channels", "-c", "conda-forge", "etcd"],
      work,
    );
    return join(work, "root", "bin");
  },
};

function install(installer) {
  mkdirSync(CACHE, { recursive: true });
  const work = mkdtempSync(join(CACHE, "work-"));
  try {
    const run = (program, args, cwd) => execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
    const directory = installer(work, run);
    for (const program of PROGRAMS) renameSync(join(directory, program), join(CACHE, program));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Uses the etcd and etcdctl on PATH. If one is missing, installs both into a cache directory and adds that to PATH. */
export function putEtcdOnPath() {
  if (PROGRAMS.every(runs)) return;
  process.env.PATH += delimiter + CACHE;
  for (const [program, installer] of Object.entries(INSTALLERS)) {
    if (PROGRAMS.every(runs) || !runs(program)) continue;
    console.log(`Installing etcd into ${CACHE} with ${program}`);
    try {
      install(installer);
    } catch (error) {
      console.log(`That failed: ${error.message}`);
    }
  }
  if (!PROGRAMS.every(runs))
    throw new Error("etcd and etcdctl could not be installed with apt-get or micromamba: put 3.4 or later on PATH");
}
