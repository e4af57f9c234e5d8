// Runs real clients against a node. It needs Debian 12's apt-get, and micromamba. Arguments go to jest.
import { join } from "node:path";
import { run } from "../support/serve.mjs";
import { installClients } from "./install.mjs";

const project = join(import.meta.dirname, "..", "..");
const jest = join(project, "node_modules", "jest", "bin", "jest.js");

const env = { ...process.env, TRAWL_CLIENTS: JSON.stringify(await installClients()) };
const node = ["--experimental-vm-modules", "--no-warnings=ExperimentalWarning"];
const args = [...node, jest, ...process.argv.slice(2), "--runInBand", "--roots=test/clients"];
process.exitCode = (await run(process.execPath, args, { cwd: project, env })) ?? 1;
