// Runs the operator's tests on a real Kubernetes cluster. README.md has the options.
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { putOnPath } from "../support/install-programs.mjs";
import { putPrometheusOnPath } from "../support/install-prometheus.mjs";
import { run } from "../support/serve.mjs";
import { unmetNeed } from "./harness/lab-needs.mjs";

const PROJECT = join(import.meta.dirname, "..", "..");
const KUBELAB = join(import.meta.dirname, "kubelab");
const NAMESPACE = "trawl-test";
const LAB_IMAGE = "localhost/trawl:test";
const LAB_NEXT_TAG = "test-next";
const USAGE = `usage: npm run test:kubernetes -- [OPTION...] [NAME]
  NAME               run only the tests whose names match this pattern
  --short            run only the quick start, refusals, the settled cluster and a small roll
  --kubeconfig FILE  use that cluster, with kubectl and helm from PATH, and no lab
  --image NAME:TAG   use this image, which the cluster can pull or has, and build none
  --next-tag TAG     another tag of that image, to upgrade to
  --keep             leave the namespace ${NAMESPACE} in place, and use one that is there`;

const text = { type: "string" };
const flag = { type: "boolean" };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { short: flag, kubeconfig: text, image: text, "next-tag": text, keep: flag, help: flag },
});
const usesLab = !options.kubeconfig;
const image = options.image ?? LAB_IMAGE;
const inCluster = usesLab ? [KUBELAB, "exec"] : [];
const { env } = process;
if (!usesLab) env.KUBECONFIG = resolve(options.kubeconfig);

const succeeds = (program, ...args) => spawnSync(program, args, { env, stdio: "ignore" }).status === 0;

// A terminal's signal reaches the running command too. We outlive it, to clean up.
let isInterrupted = false;
let interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    isInterrupted = true;
    interruption.abort();
    interruption = new AbortController();
  });
}

function attempt(program, ...args) {
  return run(program, args, { cwd: PROJECT, env, signal: interruption.signal }).catch((error) => {
    console.error(`${program}: ${error.message}`);
    return 1;
  });
}

async function must(...command) {
  if (isInterrupted || (await attempt(...command)) !== 0) throw new Error(`failed: ${command.join(" ")}`);
}

async function timed(what, job) {
  const began = performance.now();
  await job();
  console.log(`${what}: ${Math.round((performance.now() - began) / 1000)} s`);
}

function build() {
  const bases = ["NODE_IMAGE=localhost/kubelab/node:24", "ETCD_IMAGE=localhost/kubelab/etcd:3.4"];
  const flags = ["--quiet", "--tag", LAB_IMAGE, ...bases.flatMap((base) => ["--build-arg", base])];
  // Storing each layer pays only in the next build.
  if (!options.keep) flags.push("--layers=false");
  return must(KUBELAB, "build", ...flags, PROJECT);
}

async function load() {
  await must(KUBELAB, "load", LAB_IMAGE);
  await must(KUBELAB, "tag", LAB_IMAGE, LAB_IMAGE.replace(/[^:]+$/, LAB_NEXT_TAG));
}

/** Neither is left running when the other fails. */
async function together(...jobs) {
  const failure = (await Promise.allSettled(jobs)).find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

const kubectl = (...args) => [...inCluster, "kubectl", `--namespace=${NAMESPACE}`, ...args];
const helm = (...args) => [...inCluster, "helm", `--namespace=${NAMESPACE}`, ...args];

async function install() {
  if (!succeeds(...kubectl("get", "namespace", NAMESPACE))) await must(...kubectl("create", "namespace", NAMESPACE));
  await must(...kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted"));
  // Helm installs a CRD only where there is none.
  if (usesLab && succeeds(...kubectl("get", "crd", "searchclusters.trawl.dev"))) {
    await must(...kubectl("apply", "--server-side", "--force-conflicts", "--filename=charts/trawl/crds"));
  }
  const [, repository, tag] = /^(.+):([^:/]+)$/.exec(image);
  const values = { "image.repository": repository, "image.tag": tag, watchNamespace: usesLab ? "" : NAMESPACE };
  // An operator that --keep has left must restart, as the same tag may now be another image.
  values["podAnnotations.installed"] = Date.now();
  const settings = Object.entries(values).map(([name, value]) => `--set-string=${name}=${value}`);
  await must(...helm("upgrade", "--install", "trawl", "charts/trawl", ...settings, "--wait", "--timeout=5m"));
}

async function uninstall() {
  // Their finalizers need the operator.
  await attempt(...kubectl("delete", "trawl-all", "--all", "--timeout=2m"));
  await attempt(...helm("uninstall", "trawl"));
  await attempt(...kubectl("delete", "namespace", NAMESPACE, "--timeout=5m"));
  await attempt(...kubectl("delete", "storageclass", NAMESPACE, "--ignore-not-found"));
}

async function test() {
  env.TRAWL_TEST = JSON.stringify({
    namespace: NAMESPACE,
    image,
    nextTag: options["next-tag"] ?? (options.image ? undefined : LAB_NEXT_TAG),
    kubelab: usesLab ? KUBELAB : undefined,
  });
  const jest = [process.execPath, "--experimental-vm-modules", "--no-warnings=ExperimentalWarning"];
  jest.push("node_modules/jest/bin/jest.js", "--runInBand", "--verbose", "--roots=test/kubernetes");
  jest.push("--testTimeout=1800000", "--testSequencer=./test/kubernetes/harness/by-name.mjs");
  // A test that failed halfway may have left a poll or a kubectl running.
  jest.push("--forceExit");
  const pattern = options.short ? "\\[short\\]" : positionals[0];
  if (pattern) jest.push(`--testNamePattern=${pattern}`);
  if ((await attempt(...inCluster, ...jest)) === 0) return;
  await attempt(...kubectl("get", "searchclusters,pods", "--output=wide"));
  await attempt(...kubectl("logs", "--selector=app.kubernetes.io/name=trawl-operator", "--tail=60"));
  throw new Error("the tests failed");
}

async function main() {
  if (options.help) return console.log(USAGE);
  if (!usesLab && !options.image) throw new Error("--kubeconfig needs --image");
  if (!/^.+:[^:/]+$/.test(image)) throw new Error("--image needs a tag, as in registry.example.com/trawl:0.1.0");
  const startsLab = usesLab && !succeeds(KUBELAB, "status");
  const need = startsLab && unmetNeed();
  if (need) {
    return console.log(`NOT RUN: the Kubernetes tests. Their lab needs ${need}. Use --kubeconfig for another cluster.`);
  }

  // Nothing can be installed from inside the lab.
  if (!options.short) putPrometheusOnPath();
  if (!options.short && usesLab) putOnPath({ name: "seaweedfs", programs: ["weed"] });
  let ownsNamespace = false;
  try {
    if (!startsLab && !options.keep && succeeds(...kubectl("get", "namespace", NAMESPACE))) {
      throw new Error(`the namespace ${NAMESPACE} exists: delete it, or use it with --keep`);
    }
    await together(startsLab && timed("lab", () => must(KUBELAB, "up")), !options.image && timed("build", build));
    if (!options.image) await timed("load", load);
    ownsNamespace = !options.keep;
    await timed("install", install);
    await timed("tests", test);
  } finally {
    if (startsLab) await attempt(KUBELAB, "down");
    else if (ownsNamespace) await uninstall();
  }
}

try {
  await main();
} catch (error) {
  console.error(`test:kubernetes: ${error.message}`);
  process.exitCode = 1;
}
