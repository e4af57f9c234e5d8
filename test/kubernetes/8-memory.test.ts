/** The stress benchmark runs beside this test, so it needs a route to the pods' addresses, as there is in the lab. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../support/serve.mjs";
import { namespace } from "./harness/kubernetes.js";
import { ManagedCluster } from "./harness/search-cluster.js";

const LIMIT_BYTES = 512 * 2 ** 20;
const resources = { memory: "512Mi" };
const tight = new ManagedCluster("tight");
/** Every pod of the lab shares one machine. The benchmark still prints its times. */
const HEALTH_SECONDS = 30;

async function stress(): Promise<number> {
  const { username, password, "ca.crt": ca } = await tight.secret("admin");
  const directory = mkdtempSync(join(tmpdir(), "trawl-stress-"));
  writeFileSync(join(directory, "ca.crt"), ca);
  const urls = (await tight.pods("coordinator")).map(({ status }) => `--url=https://${status!.podIP}:9200`);
  const args = ["--import", "./test/support/typescript.mjs", "test/bench/stress.ts", ...urls];
  args.push(`--user=${username}`, `--ca=${directory}/ca.crt`, `--servername=${tight.name}.${namespace}.svc`);
  args.push(`--health-seconds=${HEALTH_SECONDS}`);
  try {
    return await run(process.execPath, args, { env: { ...process.env, TRAWL_PASSWORD: password } });
  } finally {
    rmSync(directory, { recursive: true });
  }
}

test("memory: pods with a limit of 512Mi answer every flood and giant query, and none is killed", async () => {
  await tight.create({
    masters: { replicas: 1, resources },
    data: { hot: { replicas: 2, resources, storage: { size: "10Gi" } } },
    coordinators: { replicas: 2, resources },
  });
  await tight.green();
  const { nodes } = await tight.ok("GET", "/_nodes/stats/breaker");
  const limits = Object.keys(nodes).map((id) => nodes[id].breakers.parent.ledger.memory_limit_in_bytes);
  // No setting names it: each node has read its cgroup.
  expect(limits).toEqual(Array(5).fill(LIMIT_BYTES));
  const before = await tight.incarnations();

  const exitCode = await stress();

  expect(await tight.incarnations()).toEqual(before);
  expect(exitCode).toBe(0);
  await tight.green();
}, 1_800_000);
