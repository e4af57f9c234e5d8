/** The password lives in the Secret. The user's metadata says which version of the Secret it was taken from. */
import { randomBytes } from "node:crypto";
import type { z } from "zod";
import { SEARCH_USER } from "../api/contents/search-user.js";
import type { Secret } from "../api/kubernetes.js";
import { GROUP } from "../api/resource-kind.js";
import { ownerReference, PORTS, secretName, serviceHost } from "../resources/names.js";
import { secretText } from "../resources/secrets.js";
import { contentModule, refused, waiting, type Change, type JsonObject, type Subject } from "./content-module.js";
import { differingPaths, own, putIfDifferent } from "./differences.js";

type User = Subject<z.output<typeof SEARCH_USER.spec>, z.output<typeof SEARCH_USER.status>>;

/** On the Secret: the name of the SearchUser that writes it. */
const WRITER = `${GROUP}/user`;

const roleName = ({ name }: User): string => `user:${name}`;
const rolePath = (subject: User): string => `/_security/role/${encodeURIComponent(roleName(subject))}`;
const userPath = ({ name }: User): string => `/_security/user/${name}`;
const secretNameOf = ({ resource }: User): string =>
  resource.spec.secretName ?? `${resource.metadata.name}-credentials`;

function changeSecret(subject: User, live: Secret | undefined, password: string, ca: string): Change<never>[] {
  const { resource, cluster, name: username } = subject;
  const texts = { username, password, url: `https://${serviceHost(cluster)}:${PORTS.http}`, "ca.crt": ca };
  const data = Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]),
  );
  // A user that stays keeps its password.
  const ownerReferences = resource.spec.onDelete === "Delete" ? [ownerReference(resource)] : [];
  const isOwnedRightly = live?.metadata.ownerReferences?.at(0)?.uid === ownerReferences.at(0)?.uid;
  if (isOwnedRightly && Object.entries(texts).every(([key, text]) => live && secretText(live, key) === text)) return [];
  const metadata = {
    name: secretNameOf(subject),
    namespace: resource.metadata.namespace,
    resourceVersion: live?.metadata.resourceVersion,
    annotations: { [WRITER]: resource.metadata.name },
    ownerReferences,
  };
  const difference = `the Secret ${metadata.name} is ${live ? "out of date" : "missing"}`;
  return [{ secret: { apiVersion: "v1", kind: "Secret", metadata, data }, difference, isRoutine: true }];
}

function changeRole(subject: User, live: JsonObject | undefined): Change<never>[] {
  const { privileges } = subject.resource.spec;
  const path = rolePath(subject);
  if (!privileges) return live ? [{ request: { method: "DELETE", path }, difference: "the role is not wanted" }] : [];
  const granted = (names: readonly string[] = []): string[] => names.filter((name) => name !== "none");
  const indices = (privileges.indices ?? []).map((each) => ({
    names: each.names,
    privileges: granted(each.privileges),
    allow_restricted_indices: false,
  }));
  const shown = live && { cluster: live.cluster, indices: live.indices };
  return putIfDifferent("the role", path, shown, { cluster: granted(privileges.cluster), indices });
}

function changeUser(subject: User, live: JsonObject | undefined, secret: Secret): Change<never>[] {
  const { roles = [], privileges, enabled } = subject.resource.spec;
  const wanted = { roles: privileges ? [...roles, roleName(subject)] : roles, enabled };
  const metadata = { secret_version: `${secret.metadata.uid}/${secret.metadata.resourceVersion}` };
  const password = secretText(secret, "password");
  const shown = live && { roles: live.roles, enabled: live.enabled };
  const puts = putIfDifferent("the user", userPath(subject), shown, { ...wanted, metadata, password }, wanted);
  if (!live || differingPaths(live.metadata, metadata).length === 0) return puts;
  // What has drifted besides stays as it is, unless that is corrected too.
  const request = { method: "PUT", path: userPath(subject), body: { ...shown, metadata, password } } as const;
  return [{ request, difference: "the password is out of date", isRoutine: true }, ...puts];
}

export const users = contentModule({
  kind: SEARCH_USER,
  async observe(subject, { read, readSecret }) {
    const { passwordSecret } = subject.resource.spec;
    const [users, roles, secret, admin, source] = await Promise.all([
      read<JsonObject>(userPath(subject)),
      read<JsonObject>(rolePath(subject)),
      readSecret(secretNameOf(subject)),
      readSecret(secretName(subject.cluster, "admin")),
      passwordSecret === undefined ? undefined : readSecret(passwordSecret),
    ]);
    return {
      user: own(users, subject.name) as JsonObject | undefined,
      role: own(roles, roleName(subject)) as JsonObject | undefined,
      secret,
      ca: secretText(admin, "ca.crt"),
      // `--from-file` may leave a line end.
      given: secretText(source, "password").replace(/^\uFEFF|[\r\n]+$/g, ""),
    };
  },
  plan(subject, { user, role, secret, ca, given }) {
    const { spec, metadata } = subject.resource;
    const name = secretNameOf(subject);
    if (subject.name === "admin") return { obstacle: refused("InvalidSpec", "The user admin is the cluster's own") };
    if (secret && secret.metadata.annotations?.[WRITER] !== metadata.name)
      return { obstacle: refused("SecretTaken", `A Secret named ${name} exists, and is not this user's`) };
    if (spec.passwordSecret !== undefined && given === "")
      return {
        obstacle: waiting("SecretMissing", `spec.passwordSecret: no Secret ${spec.passwordSecret} has a password`),
      };
    const password = given || secretText(secret, "password") || randomBytes(24).toString("base64url");
    const writes = changeSecret(subject, secret, password, ca);
    // The cluster gets no password that the Secret does not hold.
    if (!secret || writes.length > 0) return { changes: writes };
    return { changes: [...changeRole(subject, role), ...changeUser(subject, user, secret)], notes: { secret: name } };
  },
  removals: (subject) => (subject.name === "admin" ? [] : [userPath(subject), rolePath(subject)]),
});
