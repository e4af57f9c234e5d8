import { loadSettings } from "../../../../node/cli/settings/load-settings.js";
import type { Container, PodDisruptionBudget } from "../../../../operator/api/kubernetes.js";
import { parseQuantity } from "../../../../operator/api/quantity.js";
import type { SearchCluster, TierName } from "../../../../operator/api/search-cluster.js";
import { TIERS } from "../../../../operator/api/tier.js";
import { disruptionBudgets } from "../../../../operator/resources/disruption-budgets.js";
import { HELD_LABEL, TIER_LABEL } from "../../../../operator/resources/names.js";
import { digest } from "../../../../operator/resources/pem.js";
import { podTemplate } from "../../../../operator/resources/pod-template.js";
import { services } from "../../../../operator/resources/services.js";
import { specProblems } from "../../../../operator/resources/spec-problems.js";
import { statefulSet } from "../../../../operator/resources/stateful-set.js";
import { DATA_TIER, IMAGE, sampleCluster, selects } from "./sample.js";

const hashes = (cluster: SearchCluster, image = IMAGE): string[] =>
  TIERS.map((tier) => digest(JSON.stringify(podTemplate(cluster, tier, image))).slice(0, 12));

const containers = (cluster: SearchCluster, tier: TierName): readonly Container[] =>
  podTemplate(cluster, tier, IMAGE).spec!.containers;

const withHot = (fields: object, spec = {}): SearchCluster =>
  sampleCluster({ data: { hot: { ...DATA_TIER, ...fields } }, ...spec });

/** What a node makes of its arguments, once the kubelet has expanded them. */
async function settingsOf(cluster: SearchCluster, tier: TierName): Promise<Record<string, unknown>> {
  const variables: Record<string, string> = { POD_NAME: `logs-${tier}-1`, POD_IP: "10.0.0.7", NODE_NAME: "node2" };
  const expand = (text: string): string => text.replace(/\$\$|\$\((\w+)\)/g, (_, name) => variables[name] ?? "$");
  const setting = containers(cluster, tier)[0].args!.map((argument) => expand(argument.slice("-E".length)));
  return (await loadSettings({ setting })).settings;
}

describe("pod templates", () => {
  test("are pinned, because a change restarts every cluster when the operator is upgraded", () => {
    expect(hashes(sampleCluster())).toEqual(["eea507d7e4e4", "fce4adfaa935", "16602f4f02df", "19a422e77d20"]);
  });

  test("scenario 13: do not change with the operator's version, counts, volumes, certificates or dynamic settings", () => {
    const tier = { replicas: 7, storage: { size: "1Ti", className: "fast" } };
    const changed = sampleCluster({
      masters: { replicas: 5, restore: { id: "one", from: 0 } },
      data: { hot: tier, warm: tier },
      coordinators: { replicas: 9, service: { type: "NodePort" } },
      placement: { sameHost: "Allow" },
      security: { adminPasswordSecret: "mine", certificates: { leafLifetime: "1h", extraNames: ["a.example"] } },
      settings: { "search.max_buckets": 5 },
      volumesOnDelete: "Delete",
    });
    expect(hashes(changed, { ...IMAGE, tag: "2.0.0" })).toEqual(hashes(sampleCluster()));
  });

  test("do not change with the order of config", () => {
    const [one, other] = [{ "logger.level": "warn" }, { "index.codec": "default" }];
    expect(hashes(sampleCluster({ config: { ...one, ...other } }))).toEqual(
      hashes(sampleCluster({ config: { ...other, ...one } })),
    );
  });

  test.each([
    ["master", { "node.roles": "master", "etcd.peer_url": "https://logs-master-1.logs-master.shop.svc:2380" }],
    ["hot", { "node.attr.box_type": "hot", "http.enabled": "false" }],
    ["warm", { "node.attr.box_type": "warm", "index.codec": "best_compression" }],
    ["coordinator", { "node.roles": "", "http.enabled": "true" }],
  ] as const)("give a %s settings that a node accepts", async (tier, expected) => {
    expect(await settingsOf(sampleCluster(), tier)).toMatchObject({ "node.host": "node2", ...expected });
  });

  test("take threads from the CPU, and config as plain text, the tier's first", async () => {
    const config = { "node.attr.rack": "$(POD_IP) $$", "logger.level": "debug" };
    const cluster = withHot({ resources: { cpu: "2500m" }, config: { "logger.level": "warn" } }, { config });
    expect(await settingsOf(cluster, "hot")).toMatchObject({
      "node.processors": "3",
      "node.attr.rack": "$(POD_IP) $$",
      "logger.level": "warn",
    });
  });

  test("give nodes their disks, cache, credentials and word lists", async () => {
    const cluster = sampleCluster({
      data: {
        hot: { replicas: 1, storage: { size: "1Gi", count: 3 } },
        warm: { ...DATA_TIER, archiveCache: { size: "1G" } },
      },
      snapshots: { s3: { bucket: "backups", region: "eu-north-1", credentialsSecret: "keys" } },
      s3Clients: { far: { webIdentity: { roleArn: "role" } } },
      wordLists: { configMap: "words" },
    });
    expect(await settingsOf(cluster, "hot")).toMatchObject({
      "path.conf": "/etc/trawl/words",
      "s3.client.default.secret_key_file": "/etc/trawl/s3-default/AWS_SECRET_ACCESS_KEY",
      "s3.client.far.web_identity_token_file": "/etc/trawl/s3-far/token",
      "s3.client.far.role_arn": "role",
    });
    expect(String((await settingsOf(cluster, "hot"))["path.data"])).toBe(
      "/var/lib/trawl,/var/lib/trawl-1,/var/lib/trawl-2",
    );
    expect(await settingsOf(cluster, "warm")).toMatchObject({
      "xpack.searchable.snapshot.shared_cache.size": "900000000b",
    });
    expect(JSON.stringify(podTemplate(cluster, "coordinator", IMAGE))).not.toContain("s3");
    for (const tier of TIERS) {
      const { template, volumeClaimTemplates = [] } = statefulSet(cluster, tier, { replicas: 1, image: IMAGE }).spec!;
      const volumes = [...template.spec!.volumes!, ...volumeClaimTemplates.map(({ metadata }) => metadata!)];
      const mounts = template.spec!.containers[0].volumeMounts!;
      expect(mounts.map(({ name }) => name).sort()).toEqual(volumes.map(({ name }) => name).sort());
    }
  });

  test("do not change with the bucket, the schedule or startFrom", () => {
    const s3 = { bucket: "one", region: "eu-north-1", credentialsSecret: "keys" };
    const changed = { snapshots: { s3: { ...s3, bucket: "two" }, schedule: "6h" }, startFrom: {} };
    expect(hashes(sampleCluster(changed))).toEqual(hashes(sampleCluster({ snapshots: { s3 } })));
  });

  test("keep a version that no label could hold out of the labels", () => {
    const version = `_${"x".repeat(100)}.`;
    const set = statefulSet(sampleCluster({ version }), "hot", { replicas: 1, image: IMAGE });
    expect(set.spec!.template.spec!.containers[0].image).toBe(`trawl:${version}`);
    expect(JSON.stringify([set.metadata.labels, set.spec!.template.metadata!.labels])).not.toContain(version);
  });

  test("let two masters and a pod of each other tier share one core", () => {
    const pods = ["master", ...TIERS] as const;
    const requests = pods
      .flatMap((tier) => containers(sampleCluster(), tier))
      .map(({ resources }) => resources!.requests!);
    expect(requests.reduce((sum, { cpu }) => sum + parseQuantity(cpu), 0)).toBeLessThanOrEqual(1);
  });

  test("name only volumes that the pod has, and mount the user's certificate", () => {
    const cluster = sampleCluster({ security: { httpCertificateSecret: "mine" } });
    for (const tier of TIERS) {
      const { template, volumeClaimTemplates = [] } = statefulSet(cluster, tier, { replicas: 1, image: IMAGE }).spec!;
      const { volumes, containers } = template.spec!;
      const names = [
        ...volumeClaimTemplates.map(({ metadata }) => metadata!.name),
        ...volumes!.map(({ name }) => name),
      ];
      for (const { volumeMounts } of containers) expect(volumeMounts!.map(({ name }) => name)).toEqual(names);
      expect(volumes!.some(({ secret }) => secret?.secretName === "mine")).toBe(tier === "coordinator");
    }
  });
});

describe("a podTemplate", () => {
  test("is merged by name, and keeps fields that we do not know", () => {
    const spec = {
      nodeSelector: { disk: "nvme" },
      futureField: 1,
      securityContext: { runAsUser: null },
      topologySpreadConstraints: [{ topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "DoNotSchedule" }],
      containers: [
        { name: "shipper", image: "shipper:1" },
        {
          name: "trawl",
          env: [{ name: "TZ", value: "UTC" }],
          resources: { limits: { cpu: "2" } },
          livenessProbe: { tcpSocket: { port: 9600 } },
        },
      ],
    };
    const merged = podTemplate(withHot({ podTemplate: { metadata: { labels: { team: "a" } }, spec } }), "hot", IMAGE);
    expect(merged).toMatchObject({
      metadata: { labels: { team: "a", "trawl.dev/tier": "hot" } },
      spec: {
        nodeSelector: { disk: "nvme" },
        futureField: 1,
        topologySpreadConstraints: [{ maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }],
        containers: [{ image: "trawl:1.0.0", resources: { limits: { cpu: "2", memory: "2Gi" } } }, { name: "shipper" }],
      },
    });
    const [node] = merged.spec!.containers;
    expect(node.env!.map(({ name }) => name)).toEqual(["POD_NAME", "POD_IP", "NODE_NAME", "TZ"]);
    expect(node.livenessProbe).not.toHaveProperty("httpGet");
    expect(merged.spec!.securityContext).not.toHaveProperty("runAsUser");
  });

  test.each([
    [[{ name: "elasticsearch" }], "elasticsearch has no image"],
    [[{ name: "etcd" }], "etcd has no image"],
    [[{ name: "trawl" }, { name: "trawl" }], "trawl is given twice"],
    [[{ name: "trawl", ports: [] }], "trawl sets ports"],
    [[{ name: "trawl", volumeMounts: [{ name: "x", mountPath: "/var//lib/trawl" }] }], "trawl mounts a volume at"],
  ])("with the containers %j is refused", (containers, problem) => {
    expect(specProblems(withHot({ podTemplate: { spec: { containers } } }))).toEqual([
      expect.stringContaining(`spec.data.hot.podTemplate: the container ${problem}`),
    ]);
  });
});

test("a user's Secret may not be one that the operator would overwrite", () => {
  const security = { adminPasswordSecret: "logs-admin", httpCertificateSecret: "logs-http" };
  expect(specProblems(sampleCluster({ security }))).toEqual([expect.stringContaining("httpCertificateSecret")]);
});

test("clients reach only coordinators, and nodes find each other before they are ready", () => {
  const all = services(sampleCluster());
  expect(all.at(-1)).toMatchObject({
    metadata: { name: "logs" },
    spec: { selector: { "trawl.dev/tier": "coordinator" } },
  });
  expect(all.map(({ spec }) => spec!.publishNotReadyAddresses)).toEqual([true, true, true, true, undefined]);
});

describe("disruption budgets", () => {
  const replicas = { master: 3, hot: 2, warm: 1, coordinator: 2 };
  const pods = TIERS.flatMap((tier) => Array.from({ length: replicas[tier] }, (_, at) => `${tier}-${at}`));

  const named = (some: string[]): string[] => some.map((pod) => `logs-${pod}`);
  const budgetsFor = (held: string[], labelled = held): PodDisruptionBudget[] =>
    disruptionBudgets(sampleCluster(), { replicas, held: named(held), labelled: named(labelled) });
  const podsOf = ({ spec }: PodDisruptionBudget, labelled: string[]): string[] =>
    pods.filter((pod) =>
      selects(spec, { [TIER_LABEL]: pod.split("-")[0], ...(labelled.includes(pod) && { [HELD_LABEL]: "true" }) }),
    );

  /** The ready pods that the eviction API would let go. */
  function evictable(held: string[], down: string[] = []): string[] {
    return budgetsFor(held).flatMap((budget) => {
      expect(budget.spec!.unhealthyPodEvictionPolicy).toBe("AlwaysAllow");
      const ready = podsOf(budget, held).filter((pod) => !down.includes(pod));
      return ready.length > Number(budget.spec!.minAvailable) ? ready : [];
    });
  }

  test("hold each pod once, and let no more go, however far the labels have changed", () => {
    const budgets = budgetsFor(["hot-0", "master-2"], ["hot-1", "master-2"]);
    for (const changing of [["hot-1"], ["hot-0", "hot-1"], [], ["hot-0"]]) {
      const selected = budgets.map((budget) => podsOf(budget, [...changing, "master-2"]));
      expect(selected.flat().sort()).toEqual(pods.toSorted());
      const [held, ...groups] = selected.map(({ length }, at) => length - Number(budgets[at].spec!.minAvailable));
      expect(Math.max(held + 1, ...groups)).toBe(1);
    }
  });

  test("let any one pod of a healthy cluster go", () => {
    expect(evictable([])).toEqual(pods);
  });

  test("keep the holder of a last copy, and no other", () => {
    expect(evictable(["hot-1"])).toEqual(pods.filter((pod) => pod !== "hot-1"));
  });

  test("let only coordinators go while a master and a data node are down", () => {
    expect(evictable(["hot-1"], ["master-0", "warm-0"])).toEqual(["coordinator-0", "coordinator-1"]);
  });
});
