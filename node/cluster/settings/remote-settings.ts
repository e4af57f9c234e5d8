/** `cluster.remote.NAME.*`: where another cluster is, and how to trust it and be trusted by it. */
import { X509Certificate } from "node:crypto";
import { isIPv4 } from "node:net";
import { illegalArgument } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import type { ClusterState } from "../cluster-state.js";
import type { SettingsUpdate } from "./flat-settings.js";
import { scalar, type SettingType } from "./setting-types.js";

const PREFIX = "cluster.remote.";
const NAME_AND_PART = /^cluster\.remote\.([\w-]{1,100})\.(\w+)$/;

export interface RemoteDefinition {
  readonly name: string;
  readonly url: string;
  readonly apiKey: string | undefined;
  readonly authorities: string | undefined;
  /** Only a node's own settings can name files. */
  readonly apiKeyFile: string | undefined;
  readonly authoritiesFile: string | undefined;
}

/** No message repeats the value, which may be or hold a secret. */
function remoteType(problemOf: (text: string) => string | undefined): SettingType {
  return scalar((text, name) => {
    const problem = NAME_AND_PART.test(name)
      ? problemOf(text)
      : "must name its cluster with letters, digits, [_] and [-]";
    if (problem !== undefined) throw illegalArgument(`setting [${name}] ${problem}`);
  });
}

function urlProblem(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") return "must be a URL such as [https://host:9200]";
  const { protocol, hostname, username, password, search, hash } = url;
  if (username || password || search || hash) return "must hold no credentials, query or fragment";
  const isLoopback = ["localhost", "[::1]"].includes(hostname) || (isIPv4(hostname) && hostname.startsWith("127."));
  return protocol === "https:" || isLoopback ? undefined : "must use https, unless its host is loopback";
}

export function apiKeyProblem(text: string): string | undefined {
  return /^[\w+/=-]{1,1024}$/.test(text) ? undefined : "must be the [encoded] form of an API key";
}

function authoritiesProblem(text: string): string | undefined {
  try {
    new X509Certificate(text);
    return text.includes("PRIVATE KEY") ? "must hold no private key" : undefined;
  } catch {
    return "must be one or more certificates in PEM form";
  }
}

export const REMOTE_SETTINGS = {
  "cluster.remote.*.url": { type: remoteType(urlProblem), fallback: "" },
  "cluster.remote.*.api_key": { type: remoteType(apiKeyProblem), fallback: "" },
  "cluster.remote.*.certificate_authorities": { type: remoteType(authoritiesProblem), fallback: "" },
};

export function remoteNodeSettingType(name: string): SettingType | undefined {
  const part = NAME_AND_PART.exec(name)?.[2];
  if (part === "api_key_file" || part === "certificate_authorities_file") return scalar(String);
  return Object.entries(REMOTE_SETTINGS).find(([pattern]) => pattern === `${PREFIX}*.${part}`)?.[1].type;
}

export function isRemoteSetting(name: string): boolean {
  return name.startsWith(PREFIX);
}

export function withoutKeys(settings: Settings): Settings {
  const isKey = (name: string): boolean => isRemoteSetting(name) && name.endsWith(".api_key");
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !isKey(name)));
}

function namesIn(settings: Settings): string[] {
  return Object.keys(settings).flatMap((name) => NAME_AND_PART.exec(name)?.[1] ?? []);
}

/** Whoever may change settings but does not know a key must not be able to have it sent elsewhere. */
export function checkRemoteUpdate(before: Settings, after: Settings, update: SettingsUpdate): void {
  for (const remote of new Set(namesIn(after))) {
    const [url, key, authorities] = ["url", "api_key", "certificate_authorities"].map(
      (part) => `${PREFIX}${remote}.${part}`,
    );
    if (!(url in after))
      throw illegalArgument(`remote cluster [${remote}] needs [${url}]; reset [${PREFIX}${remote}.*] to remove it`);
    const changed = [url, authorities].find((name) => before[name] !== after[name]);
    if (changed !== undefined && key in after && !(key in update)) {
      throw illegalArgument(`a change to [${changed}] must give [${key}] again`);
    }
  }
}

/** For the same reason, all of a remote's settings come from the first place that has its URL. */
export function remoteDefinition(
  state: ClusterState,
  nodeSettings: Settings,
  name: string,
): RemoteDefinition | undefined {
  const layers = [state.transientSettings, state.persistentSettings, nodeSettings];
  const settings = layers.find((layer) => `${PREFIX}${name}.url` in layer);
  const read = (part: string): string | undefined => settings?.[`${PREFIX}${name}.${part}`]?.toString();
  const url = read("url");
  if (url === undefined) return undefined;
  return {
    name,
    url,
    apiKey: read("api_key"),
    authorities: read("certificate_authorities"),
    apiKeyFile: read("api_key_file"),
    authoritiesFile: read("certificate_authorities_file"),
  };
}

export function remoteDefinitions(state: ClusterState, nodeSettings: Settings): RemoteDefinition[] {
  const names = new Set([state.transientSettings, state.persistentSettings, nodeSettings].flatMap(namesIn));
  return [...names].sort().flatMap((name) => remoteDefinition(state, nodeSettings, name) ?? []);
}
