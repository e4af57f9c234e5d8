// Checks the alerts and dashboards with a real Prometheus, and the chart with Helm. Arguments go to jest:
//   npm run test:monitoring -- alerts
import { join } from "node:path";
import { putEtcdOnPath } from "../support/install-etcd.mjs";
import { putOnPath } from "../support/install-programs.mjs";
import { putPrometheusOnPath } from "../support/install-prometheus.mjs";
import { run } from "../support/serve.mjs";

const project = join(import.meta.dirname, "..", "..");
const jest = join(project, "node_modules", "jest", "bin", "jest.js");

putEtcdOnPath();
putPrometheusOnPath();
putOnPath({ name: "kubernetes-helm", programs: ["helm"] });
const node = ["--experimental-vm-modules", "--no-warnings=ExperimentalWarning"];
const args = [...node, jest, ...process.argv.slice(2), "--runInBand", "--roots=test/monitoring"];
process.exitCode = (await run(process.execPath, args, { cwd: project })) ?? 1;
