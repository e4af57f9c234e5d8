import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "../../../node/base/logger.js";
import { AppliedState } from "../../../node/cluster/applied-state.js";
import { EMPTY_STATE, type ClusterState } from "../../../node/cluster/cluster-state.js";
import type { NodeServices } from "../../../node/coordinator/node-services.js";
import { asSuperuser, authenticate, authorize } from "../../../node/http/access.js";
import { AuditLog } from "../../../node/security/audit-log.js";
import { Authenticator } from "../../../node/security/authenticator.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

/** The stored form of a role, a user with the password `old-password`, and a key with the secret `old-secret`. */
const stored = JSON.parse(readFileSync("test/fixtures/security-tables-v1.json", "utf8")) as Record<string, object>;
const OPEN: ClusterState = { ...EMPTY_STATE, version: 1, masterNodeId: "m" };
const SECURED: ClusterState = {
  ...OPEN,
  tables: new Map(Object.entries(stored).map(([name, rows]) => [name, new Map<string, object>(Object.entries(rows))])),
};

const encode = (scheme: string, pair: string): string => `${scheme} ${Buffer.from(pair).toString("base64")}`;

function newNode(adminPassword?: string) {
  const clock = new SimulatedClock();
  const logger = { info: () => undefined } as unknown as Logger;
  const cluster = new AppliedState(EMPTY_STATE, clock, logger);
  const password = adminPassword === undefined ? undefined : () => adminPassword;
  const security = new Authenticator(cluster, clock, new AuditLog(logger, clock), password);
  const node = { cluster, security } as unknown as NodeServices;
  const ask = async (method: string, path: string, authorization?: string, socket?: object): Promise<NodeServices> => {
    const request = { headers: { authorization }, socket } as IncomingMessage;
    if (socket) asSuperuser(() => undefined)(request, {} as ServerResponse);
    const exchange = { origin: { address: "", method, path }, signal: new AbortController().signal };
    return authenticate(request, exchange, node, /^\/about/);
  };
  return { cluster, node, ask };
}

describe("a node that has no cluster state yet", () => {
  test("holds a request until it knows whether there are users", async () => {
    const [secured, open] = [newNode(), newNode()];
    const refused = [secured.ask("GET", "/logs"), secured.ask("DELETE", "/about")];
    const user = secured.ask("GET", "/about", encode("Basic", "ann:old-password"));
    const served = open.ask("GET", "/logs");
    secured.cluster.apply(SECURED);
    open.cluster.apply(OPEN);
    await Promise.all(refused.map((each) => expect(each).rejects.toMatchObject({ status: 401 })));
    expect((await user).caller?.principal.username).toBe("ann");
    expect(await served).toBe(open.node);
  });

  test("tells a stranger about itself, but nothing of a state that turns out to have users", async () => {
    for (const [state, version] of [
      [SECURED, 0],
      [OPEN, 1],
    ] as const) {
      const { cluster, ask } = newNode();
      const services = await ask("GET", "/about");
      cluster.apply(state);
      expect(services.cluster.state.version).toBe(version);
    }
  });

  test("takes the admin password or a verified certificate at once, and no stranger", async () => {
    const { ask } = newNode("sesame");
    const getPeerCertificate = (): object => ({ subject: { CN: "operator" } });
    expect((await ask("PUT", "/logs", encode("Basic", "admin:sesame"))).caller?.isRestricted).toBe(false);
    const certified = await ask("PUT", "/logs", undefined, { authorized: true, getPeerCertificate });
    expect(certified.caller?.principal).toMatchObject({ username: "operator", roleNames: ["superuser"] });
    await expect(ask("GET", "/about", undefined, { authorized: false })).rejects.toMatchObject({ status: 401 });
    await expect(ask("GET", "/about", encode("Basic", "admin:other"))).rejects.toMatchObject({ status: 401 });
  });
});

test("stored users, roles and keys of the first format still work", async () => {
  const { cluster, ask } = newNode();
  cluster.apply(SECURED);
  for (const credentials of [encode("Basic", "ann:old-password"), encode("ApiKey", "key-1:old-secret")]) {
    const services = await ask("GET", "/logs", credentials);
    const { guard } = authorize(services, "index:read").cluster.state;
    expect([guard?.allows("logs-1"), guard?.allows("other")]).toEqual([true, false]);
    expect(() => authorize(services, "cluster:manage")).toThrow("[manage,all]");
  }
});
