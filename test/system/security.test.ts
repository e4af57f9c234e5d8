import { writeFileSync } from "node:fs";
import { Client } from "es8";
import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { runTrawl } from "../support/run-trawl.js";
import { ADMIN_PASSWORD, basic, ok, requester, startSecuredNode, type SecuredNode } from "../support/secured-node.js";
import { scratchDirectory, startNode, type TestNode } from "../support/start-node.js";

const logIn = async (node: TestNode, user: string, password: string): Promise<number> =>
  (await node.request("GET", "/_security/_authenticate", undefined, basic(user, password))).status;

describe("with an admin password", () => {
  let secured: SecuredNode;
  const client = (auth: { username: string; password: string } | { apiKey: string }): Client =>
    new Client({ node: secured.node.url, auth, maxRetries: 0 });
  const audited = (fields: object): Promise<void> =>
    eventually(() => {
      const lines = secured.node.log.filter((line) => line.includes('"type":"audit"'));
      expect(lines.map((line) => JSON.parse(line) as unknown)).toContainEqual(expect.objectContaining(fields));
    });

  beforeAll(async () => {
    secured = await startSecuredNode({ "logger.level": "debug" });
  });
  afterAll(() => secured.node.kill());

  test("Elastic's client manages roles, users and API keys", async () => {
    const { security } = client({ username: "admin", password: ADMIN_PASSWORD });
    const role = { cluster: ["manage_own_api_key"], indices: [{ names: ["logs-*"], privileges: ["all"] }] };
    expect(await security.putRole({ name: "logs", ...role })).toEqual({ role: { created: true } });
    expect((await security.getRole({ name: "logs" })).logs).toMatchObject(role);
    const user = { username: "ann", roles: ["logs"], full_name: "Ann" };
    expect(await security.putUser({ ...user, password: "first-secret" })).toEqual({ created: true });
    expect(await security.putUser(user)).toEqual({ created: false });
    expect(await security.getUser({ username: "ann" })).toEqual({
      ann: { ...user, email: null, metadata: {}, enabled: true },
    });

    let ann = client({ username: "ann", password: "first-secret" });
    expect(await ann.security.authenticate()).toMatchObject({ ...user, authentication_type: "realm" });
    expect(await ann.security.getUserPrivileges()).toMatchObject(role);
    const question = { index: [{ names: ["logs-a*", "log*"], privileges: ["read"] }] };
    expect(await ann.security.hasPrivileges({ cluster: ["monitor"], ...question })).toMatchObject({
      has_all_requested: false,
      cluster: { monitor: false },
      index: { "logs-a*": { read: true }, "log*": { read: false } },
    });
    await ann.security.changePassword({ password: "second-secret" });
    await expect(ann.security.authenticate()).rejects.toMatchObject({ statusCode: 401 });
    ann = client({ username: "ann", password: "second-secret" });

    const greedy = { cluster: ["all"], indices: [{ names: ["*"], privileges: ["create_doc", "create_index"] }] };
    const key = await ann.security.createApiKey({ name: "shipper", role_descriptors: { greedy }, expiration: "1d" });
    const shipper = client({ apiKey: key.encoded });
    await shipper.index({ index: "logs-1", document: {} });
    const forbidden = [
      () => shipper.index({ index: "other", document: {} }),
      () => shipper.search({ index: "logs-1" }),
      () => shipper.cluster.health(),
      () => shipper.security.changePassword({ username: "ann", password: "third-secret" }),
    ];
    for (const call of forbidden) await expect(call()).rejects.toMatchObject({ statusCode: 403 });
    await expect(shipper.security.createApiKey({ name: "heir" })).rejects.toThrow("cannot create API keys");

    const expired = await security.createApiKey({ name: "expired", expiration: "0s" });
    await expect(client({ apiKey: expired.encoded }).info()).rejects.toMatchObject({ statusCode: 401 });
    const forged = Buffer.from(`${key.id}:${expired.api_key}`).toString("base64");
    await expect(client({ apiKey: forged }).security.authenticate()).rejects.toMatchObject({ statusCode: 401 });
    expect((await ann.security.getApiKey()).api_keys).toMatchObject([
      { id: key.id, username: "ann", invalidated: false },
    ]);
    expect((await ann.security.invalidateApiKey({ ids: [key.id, expired.id] })).invalidated_api_keys).toEqual([key.id]);
    await expect(shipper.security.authenticate()).rejects.toMatchObject({ statusCode: 401 });

    await security.disableUser({ username: "ann" });
    await expect(ann.security.authenticate()).rejects.toMatchObject({ statusCode: 401 });
    await security.enableUser({ username: "ann" });
    await ann.count({ index: "logs-1" });
    expect(await security.deleteRole({ name: "logs" })).toEqual({ found: true });
    await expect(ann.count({ index: "logs-1" })).rejects.toMatchObject({ statusCode: 403 });
    for (const path of ["/_cluster/state", "/_nodes", "/_security/user", "/_security/api_key"]) {
      expect((await secured.admin("GET", path)).text).not.toMatch(/scrypt|hash|-secret/i);
    }
    expect(await security.deleteUser({ username: "ann" })).toEqual({ found: true });
    await expect(ann.security.authenticate()).rejects.toMatchObject({ statusCode: 401 });

    await audited({ "event.action": "access_denied", "user.name": "ann", "apikey.id": key.id, indices: ["other"] });
    await audited({ "event.action": "authentication_failed", "user.name": "ann", "origin.address": "127.0.0.1" });
    await audited({ "event.action": "delete_user", "user.name": "admin", change: { name: "ann" } });
    for (const secret of ["-secret", "scrypt", key.api_key, key.encoded, ADMIN_PASSWORD]) {
      expect(secured.node.log.join("\n")).not.toContain(secret);
    }
  });

  test.each([
    ["field_security", { indices: [{ names: "a", privileges: "read", field_security: { grant: [] } }] }],
    ["query", { indices: [{ names: "a", privileges: "read", query: "{}" }] }],
    ["run_as", { run_as: ["ann"] }],
    ["/a.+/", { indices: [{ names: "/a.+/", privileges: "read" }] }],
    ["some_write", { indices: [{ names: "a", privileges: "some_write" }] }],
    ["manage_ml", { cluster: ["manage_ml"] }],
  ])("a role with [%s] is refused by name", async (name, role) => {
    const reason = expect.stringContaining(`[${name}]`);
    expect(await secured.admin("PUT", "/_security/role/r", role)).toMatchObject({
      status: 400,
      body: { error: { reason } },
    });
  });

  test("no error or log line repeats a password", async () => {
    const bodies = [
      '{"password": hunter22}',
      '{"password":["hunter22"]}',
      '["hunter22"]',
      '{"password_hash":"hunter22"}',
    ];
    for (const body of bodies) {
      for (const path of ["/_security/user/bob", "/_security/user/bob/_password"]) {
        const reply = await secured.admin("PUT", `${path}?error_trace`, body);
        expect(reply).toMatchObject({ status: 400, text: expect.not.stringContaining("hunter") });
      }
    }
    expect(await logIn(secured.node, "hunter22", "bob")).toBe(401);
    await ok(secured.admin("PUT", "/_security/role/last", {}));
    await audited({ change: expect.objectContaining({ name: "last" }) });
    expect(secured.node.log.join("\n")).not.toContain("hunter");
  });

  test("trawl load takes a user or an API key, which need only write", async () => {
    const role = { indices: [{ names: "catches", privileges: ["create_doc", "auto_configure"] }] };
    await secured.newUser("loader", role);
    const key = await ok(secured.admin("POST", "/_security/api_key", { name: "k", role_descriptors: { role } }));
    const load = async (variable: string, value: string, ...args: string[]): ReturnType<typeof runTrawl> => {
      process.env[variable] = value;
      const running = runTrawl("load", "examples/catches.csv", "--url", secured.node.url, ...args);
      Reflect.deleteProperty(process.env, variable);
      return running;
    };
    expect((await load("TRAWL_PASSWORD", "loader-password", "--user", "loader", "--index", "catches")).code).toBe(0);
    expect(await load("TRAWL_API_KEY", key.encoded, "--index", "other")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`API key id [${key.id}]`),
    });
    await ok(secured.admin("POST", "/catches/_refresh"));
    expect((await ok(secured.admin("GET", "/catches/_count"))).count).toBe(40);
  });

  test("an unknown user is answered like a wrong password, and a flood of those locks no known user out", async () => {
    const { node } = secured;
    const known = await secured.newUser("known", {});
    await ok(known("GET", "/_security/_authenticate"));
    const guess = (user: string, n: number): ReturnType<TestNode["request"]> =>
      node.request("GET", "/", undefined, basic(user, `guess-${n}`));
    expect((await guess("known", 0)).text).toBe((await guess("unknown", 0)).text);
    // The guesses that are queued are left for the node's end, so the test waits for no hash.
    const flood = Array.from({ length: 80 }, (_, n) => guess("known", n).catch(() => undefined));
    const refusal = await Promise.any(
      flood.map(async (each) => ((await each)?.status === 429 ? each : Promise.reject(new Error("answered")))),
    );
    expect(refusal?.headers["retry-after"]).toBe("1");
    await ok(known("GET", "/_security/_authenticate"));
    await ok(secured.admin("GET", "/_cluster/health"));
  });

  test("the admin password follows its file", async () => {
    writeFileSync(secured.passwordFile, "rotated\n");
    await eventually(async () => expect(await logIn(secured.node, "admin", "rotated")).toBe(200));
    expect(await logIn(secured.node, "admin", ADMIN_PASSWORD)).toBe(401);
  });
});

test("without one, the first user turns security on for good, and a superuser always remains", async () => {
  let node = await startNode();
  const put = { password: "root-password", roles: ["superuser"] };
  for (const useless of [{ roles: ["viewer"] }, { enabled: false }]) {
    expect((await node.request("PUT", "/_security/user/root", { ...put, ...useless })).text).toContain(
      "the first user",
    );
  }
  await ok(node.request("GET", "/"));
  await ok(node.request("PUT", "/_security/user/root", put));
  expect((await node.request("GET", "/")).status).toBe(401);
  await node.kill();

  node = await startNode({ data: node.data });
  expect((await node.request("GET", "/")).status).toBe(401);
  const root = requester(node, basic("root", put.password));
  expect((await root("DELETE", "/_security/user/root")).text).toContain("must keep the role [superuser]");
  expect((await root("PUT", "/_security/user/root", { roles: [] })).text).toContain("must keep the role [superuser]");
  await ok(root("GET", "/"));
});

test("trawl load trusts the authority in --ca-file, and no other", async () => {
  const files = await (await createAuthority()).writeSettings(scratchDirectory(), ["127.0.0.1"]);
  const { url } = await startNode({
    settings: {
      "http.ssl.certificate": files["transport.ssl.certificate"],
      "http.ssl.key": files["transport.ssl.key"],
    },
  });
  const load = (...args: string[]): ReturnType<typeof runTrawl> =>
    runTrawl("load", "examples/catches.csv", "--index", "catches", "--url", url, ...args);
  const [trusting, wary] = await Promise.all([
    load("--ca-file", files["transport.ssl.certificate_authorities"]),
    load(),
  ]);
  expect(trusting.code).toBe(0);
  expect(wary).toMatchObject({ code: 1, stderr: expect.stringContaining("--ca-file") });
});
