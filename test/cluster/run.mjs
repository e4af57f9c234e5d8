// Runs the tests that need etcd. Arguments go to jest:  npm run test:cluster -- failover
// With --long it also runs those in test/cluster/long.
import { join } from "node:path";
import { putEtcdOnPath } from "../support/install-etcd.mjs";
import { run } from "../support/serve.mjs";

const project = join(import.meta.dirname, "..", "..");
const jest = join(project, "node_modules", "jest", "bin", "jest.js");
// One cluster at a time: each is a dozen processes.
const options = ["--runInBand", "--roots=test/cluster"];

if (process.platform !== "linux" || process.getuid() !== 0) {
  console.log("NOT RUN: test/cluster/partition.test.ts makes network namespaces, which needs root on Linux.");
  console.log("NOT RUN: test/cluster/disks.test.ts mounts small file systems, which needs root on Linux.");
  options.push("--testPathIgnorePatterns=partition.test.ts", "--testPathIgnorePatterns=disks.test.ts");
}

const given = process.argv.slice(2);
if (!given.includes("--long")) options.push("--testPathIgnorePatterns=test/cluster/long/");

putEtcdOnPath();
const node = ["--experimental-vm-modules", "--no-warnings=ExperimentalWarning"];
const args = [...node, jest, ...given.filter((argument) => argument !== "--long"), ...options];
process.exitCode = (await run(process.execPath, args, { cwd: project })) ?? 1;
