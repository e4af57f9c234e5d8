import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, statfsSync } from "node:fs";
import { homedir, totalmem } from "node:os";
import { dirname, resolve } from "node:path";

const GIB = 1024 ** 3;
const CONTROLLERS = ["cpu", "cpuacct", "cpuset", "memory", "devices", "freezer", "blkio", "pids", "systemd"];

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
const holds = (file, pattern) => existsSync(file) && pattern.test(readFileSync(file, "utf8"));

function isOwnMount(controller) {
  const path = `/sys/fs/cgroup/${controller}`;
  return existsSync(`${path}/tasks`) && !lstatSync(path).isSymbolicLink() && succeeds("test", "-w", path);
}

function freeBytes() {
  let path = resolve(process.env.KUBELAB_CACHE ?? process.env.XDG_CACHE_HOME ?? homedir());
  while (!existsSync(path)) path = dirname(path);
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** Each may rely on those before it. */
const NEEDS = {
  "root on Linux": () => process.platform === "linux" && process.getuid() === 0,
  "Debian 12": () => holds("/etc/os-release", /^VERSION_CODENAME=bookworm$/m),
  "micromamba, to install Kubernetes": () => succeeds("micromamba", "--version"),
  "cgroup v1, with one writable mount for each controller": () => CONTROLLERS.every(isOwnMount),
  "the right to make namespaces": () => succeeds("unshare", "--net", "--mount", "--pid", "--fork", "true"),
  "the kernel module overlay": () => holds("/proc/filesystems", /\boverlay$/m),
  "the kernel module br_netfilter": () => existsSync("/proc/sys/net/bridge"),
  "6 GiB of memory": () => Math.min(totalmem(), process.constrainedMemory() || Infinity) >= 6 * GIB,
  "8 GiB of free disk": () => freeBytes() >= 8 * GIB,
};

/** The first thing that the lab needs and this machine lacks. */
export function unmetNeed() {
  return Object.keys(NEEDS).find((need) => !NEEDS[need]());
}
