/** What is wrong with a spec that the CRD's rules cannot see. */
import { posix } from "node:path";
import { DATA_PATH, ETCD_CONTAINER, FILES_PATH, NODE_CONTAINER, type PodTemplatePatch } from "../api/pod-template.js";
import { tierSpec, type SearchCluster, type TierName } from "../api/search-cluster.js";
import { TIERS } from "../api/tier.js";
import { secretName } from "./names.js";
import { nodeFiles } from "./node-files.js";

type ContainerPatch = NonNullable<NonNullable<PodTemplatePatch["spec"]>["containers"]>[number];

const TIER_PATHS: Readonly<Record<TierName, string>> = {
  master: "spec.masters",
  hot: "spec.data.hot",
  warm: "spec.data.warm",
  coordinator: "spec.coordinators",
};

function containerProblem(container: ContainerPatch, tier: TierName): string | undefined {
  const own = tier === "master" ? [NODE_CONTAINER, ETCD_CONTAINER] : [NODE_CONTAINER];
  if (!own.includes(container.name)) {
    return container.image ? undefined : `has no image, and is not one of the pod's own (${own.join(", ")})`;
  }
  if ("ports" in container) return "sets ports, which are the operator's";
  const covering = container.volumeMounts?.find(({ mountPath }) =>
    [DATA_PATH, FILES_PATH].some((path) => posix.join("/", mountPath, "/").startsWith(`${path}/`)),
  );
  return covering && `mounts a volume at ${covering.mountPath}, over the operator's`;
}

function templateProblems(cluster: SearchCluster, tier: TierName): string[] {
  const containers = tierSpec(cluster.spec, tier)?.podTemplate?.spec?.containers ?? [];
  return containers.flatMap((container, at) => {
    const isRepeated = containers.findIndex(({ name }) => name === container.name) < at;
    const problem = isRepeated ? "is given twice" : containerProblem(container, tier);
    return problem ? [`${TIER_PATHS[tier]}.podTemplate: the container ${container.name} ${problem}`] : [];
  });
}

/** The operator would overwrite them. NAME-admin may be the user's, as its password is only ever kept. */
function secretProblems(cluster: SearchCluster): string[] {
  const written = (["ca", "transport", "http", "operator"] as const).map((role) => secretName(cluster, role));
  const taken = { adminPasswordSecret: written, httpCertificateSecret: [...written, secretName(cluster, "admin")] };
  return (["adminPasswordSecret", "httpCertificateSecret"] as const).flatMap((field) => {
    const name = taken[field].find((each) => each === cluster.spec.security[field]);
    return name ? [`spec.security.${field}: the operator writes the Secret ${name}, so yours needs another name`] : [];
  });
}

function fileProblems(cluster: SearchCluster): string[] {
  const { snapshots, s3Clients } = cluster.spec;
  const isGivenTwice = s3Clients?.default && (snapshots?.s3.credentialsSecret ?? snapshots?.s3.webIdentity);
  const clashes = TIERS.flatMap((tier) => {
    const theirs = tierSpec(cluster.spec, tier)?.podTemplate?.spec?.volumes ?? [];
    return nodeFiles(cluster, tier)
      .filter(({ name }) => theirs.some((volume) => volume.name === name))
      .map(({ name }) => `${TIER_PATHS[tier]}.podTemplate: the volume ${name} is the operator's`);
  });
  return [...(isGivenTwice ? ["spec.s3Clients.default: spec.snapshots.s3 gives that client"] : []), ...clashes];
}

export function specProblems(cluster: SearchCluster): string[] {
  return [
    ...TIERS.flatMap((tier) => templateProblems(cluster, tier)),
    ...secretProblems(cluster),
    ...fileProblems(cluster),
  ];
}
