/** What a spec may add to a node's files: more disks, a cache, credentials and word lists. By default, nothing. */
import type { S3Credentials } from "../api/cluster-storage.js";
import type { Volume } from "../api/kubernetes.js";
import { DATA_PATH, FILES_PATH } from "../api/pod-template.js";
import { parseQuantity } from "../api/quantity.js";
import { tierSpec, type SearchCluster, type SearchClusterSpec, type TierName } from "../api/search-cluster.js";
import { volumeNames } from "./names.js";

export interface NodeFile {
  readonly name: string;
  readonly mountPath: string;
  readonly readOnly?: true;
  /** Absent for a volume from the StatefulSet's claim templates. */
  readonly source?: Omit<Volume, "name">;
  readonly settings: Readonly<Record<string, string>>;
}

const CACHE_PATH = "/var/cache/trawl";
/** The rest is for the file system's own use, and for blocks on their way in. */
const CACHE_SHARE = 0.9;

function s3Clients({ snapshots, s3Clients: named }: SearchClusterSpec): Record<string, S3Credentials> {
  const { credentialsSecret, webIdentity } = snapshots?.s3 ?? {};
  return { ...named, ...((credentialsSecret ?? webIdentity) && { default: { credentialsSecret, webIdentity } }) };
}

function credentials(client: string, { credentialsSecret, webIdentity }: S3Credentials): NodeFile[] {
  const mountPath = `${FILES_PATH}/s3-${client}`;
  const file = (source: NodeFile["source"], settings: Record<string, string | undefined>): NodeFile[] => {
    const named = Object.entries(settings).flatMap(([key, value]) =>
      value ? [[`s3.client.${client}.${key}`, value] as const] : [],
    );
    return [{ name: `trawl-s3-${client}`, mountPath, readOnly: true, source, settings: Object.fromEntries(named) }];
  };
  if (credentialsSecret) {
    const [access, secret] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
    const items = [access, secret].map((key) => ({ key, path: key }));
    // Without its Secret a repository fails, but the cluster serves.
    return file(
      { secret: { secretName: credentialsSecret, defaultMode: 0o440, optional: true, items } },
      { access_key_file: `${mountPath}/${access}`, secret_key_file: `${mountPath}/${secret}` },
    );
  }
  if (!webIdentity) return [];
  const { audience, roleArn, stsEndpoint } = webIdentity;
  return file(
    { projected: { sources: [{ serviceAccountToken: { audience, expirationSeconds: 3600, path: "token" } }] } },
    { web_identity_token_file: `${mountPath}/token`, role_arn: roleArn, sts_endpoint: stsEndpoint },
  );
}

function moreDisks(count: number | undefined): NodeFile[] {
  const names = volumeNames(count).slice(1);
  const paths = names.map((_, at) => `${DATA_PATH}-${at + 1}`);
  const settings = { "path.data": [DATA_PATH, ...paths].join() };
  return names.map((name, at) => ({ name, mountPath: paths[at], settings }));
}

/** The cache starts empty with its node, so its volume need not outlast the pod. */
function archiveCache({ data: { warm } }: SearchClusterSpec): NodeFile[] {
  if (!warm?.archiveCache) return [];
  const { size, className } = warm.archiveCache;
  const spec = {
    accessModes: ["ReadWriteOnce"],
    storageClassName: className,
    resources: { requests: { storage: size } },
  };
  const source = className ? { ephemeral: { volumeClaimTemplate: { spec } } } : { emptyDir: { sizeLimit: size } };
  const bytes = Math.floor(CACHE_SHARE * parseQuantity(size));
  const settings = { "path.cache": CACHE_PATH, "xpack.searchable.snapshot.shared_cache.size": `${bytes}b` };
  return [{ name: "trawl-cache", mountPath: CACHE_PATH, source, settings }];
}

function words({ wordLists }: SearchClusterSpec): NodeFile[] {
  if (!wordLists) return [];
  const root = `${FILES_PATH}/words`;
  const mountPath = wordLists.directory ? `${root}/${wordLists.directory}` : root;
  const source = { configMap: { name: wordLists.configMap } };
  return [{ name: "trawl-words", mountPath, readOnly: true, source, settings: { "path.conf": root } }];
}

export function nodeFiles({ spec }: SearchCluster, tier: TierName): NodeFile[] {
  // Coordinators never reach a repository.
  const clients = tier === "coordinator" ? [] : Object.entries(s3Clients(spec));
  return [
    ...moreDisks(tierSpec(spec, tier)?.storage?.count),
    ...(tier === "warm" ? archiveCache(spec) : []),
    ...clients.sort(([one], [other]) => (one < other ? -1 : 1)).flatMap(([name, each]) => credentials(name, each)),
    ...words(spec),
  ];
}
