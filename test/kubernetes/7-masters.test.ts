import type { Masters } from "../../node/http/admin-api.js";
import { kubectl, report, timed, until, watching } from "./harness/kubernetes.js";
import { OPERATOR, operatorMetrics } from "./harness/operator.js";
import { ManagedCluster } from "./harness/search-cluster.js";

const small = new ManagedCluster("small");
const SPEC = {
  masters: { replicas: 1 },
  data: { hot: { replicas: 2, storage: { size: "1Gi" } } },
  coordinators: { replicas: 1 },
};

test("scenario 1: a cluster that never formed under a bad template forms once that is corrected", async () => {
  await small.create({
    ...SPEC,
    masters: { replicas: 1, podTemplate: { spec: { nodeSelector: { disk: "none-such" } } } },
  });
  await until(async () => expect((await small.condition("Progressing"))!.message).toMatch(/small-master-0.*match/));
  await small.change({ masters: { podTemplate: null } });
  await small.green();
  expect((await small.ok("PUT", "/fish/_doc/1", { name: "cod" })).result).toBe("created");
});

test("scenario 5: masters go from 1 to 3 to 5 to 3, while the operator is replaced whenever it has acted", async () => {
  await small.ensure(SPEC);
  const id = await small.id();
  let replacements = 0;
  async function replaceOperatorIfItActed(): Promise<void> {
    const total = await operatorMetrics().catch(() => undefined);
    if (!total?.("steps_total")) return;
    await kubectl("delete", "pods", `--selector=${OPERATOR}`, "--grace-period=1", "--wait=false");
    replacements++;
  }

  const failures = await small.underLoad(async () => {
    for (const replicas of [3, 5, 3]) {
      await small.change({ masters: { replicas } });
      await timed(`to ${replicas} masters`, () => watching(replaceOperatorIfItActed, () => small.green()));
      const { members }: Masters = await small.ok("GET", "/_cluster/masters");
      expect(members.map(({ learner, serving }) => !learner && serving)).toEqual(Array(replicas).fill(true));
      expect([await small.id(), (await small.claims("master")).length]).toEqual([id, replicas]);
    }
  });
  report(`the operator was replaced ${replacements} times`);
  expect(replacements).toBeGreaterThanOrEqual(3);
  expect(failures).toEqual([]);
});
