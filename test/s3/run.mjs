// Runs the tests that need an S3 server, which is SeaweedFS on loopback. Arguments go to jest.
import { join } from "node:path";
import { putOnPath } from "../support/install-programs.mjs";
import { run } from "../support/serve.mjs";

const project = join(import.meta.dirname, "..", "..");
const jest = join(project, "node_modules", "jest", "bin", "jest.js");

putOnPath({ name: "seaweedfs", programs: ["weed"] });
const node = ["--experimental-vm-modules", "--no-warnings=ExperimentalWarning"];
const args = [...node, jest, ...process.argv.slice(2), "--runInBand", "--roots=test/s3"];
process.exitCode = (await run(process.execPath, args, { cwd: project })) ?? 1;
