import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { DeclaredContents } from "../support/declared-contents.js";
import { eventually } from "../support/eventually.js";
import { basic, ok, startSecuredNode, type Requester } from "../support/secured-node.js";
import { scratchDirectory, type TestNode } from "../support/start-node.js";

const cluster = "laptop";
let node: TestNode;
let admin: Requester;
let git: DeclaredContents;

beforeAll(async () => ({ node, admin } = await startSecuredNode({ "path.repo": scratchDirectory() })));
beforeEach(() => {
  git = new DeclaredContents(admin);
  git.addCluster(cluster);
});
afterEach(() => git.stop());

const statusOf = async (path: string): Promise<number> => (await admin("GET", path)).status;
const count = async (index: string): Promise<number> => (await ok(admin("GET", `/${index}/_count`))).count;
const addDocument = (index: string, document = {}) => ok(admin("POST", `/${index}/_doc?refresh=true`, document));
const settingsOf = async (index: string) =>
  (await ok(admin("GET", `/${index}/_settings?flat_settings=true`)))[index].settings;
const setPassword = (name: string, password: string) =>
  git.kubernetes.patch({ kind: "Secret", metadata: { namespace: "shop", name }, data: { password: btoa(password) } });
const logIn = (user: string, password: string) =>
  node.request("GET", "/_security/_authenticate", undefined, basic(user, password));

function declare(kind: string, name: string, spec: object = {}): ReturnType<DeclaredContents["reaches"]> {
  git.apply(kind, name, { cluster, ...spec });
  return git.reaches(kind, name);
}

async function expectNoWrites(...paths: string[]): Promise<void> {
  const [requests, writes] = [git.requests.length, git.kubernetes.writes.length];
  await Promise.all(paths.map((path) => git.passOver(path)));
  expect(git.requests.slice(requests).filter((request) => !request.startsWith("GET"))).toEqual([]);
  expect(git.kubernetes.writes.slice(writes)).toEqual([]);
}

test("scenario 20: resources converge in any order, and deleting the index's keeps its data", async () => {
  await git.delete("SearchCluster", cluster);
  const objects = parseAllDocuments(readFileSync("examples/catalog.yaml", "utf8")).map((each) => each.toJS());
  for (const { kind, metadata, spec } of objects) git.apply(kind, metadata.name, spec);
  await git.reaches("SearchIndex", "products-v1", "NoSuchCluster");
  git.addCluster(cluster);
  for (const { kind, metadata } of objects) await git.reaches(kind, metadata.name);

  await addDocument("products", { title: "Crème" });
  const login = git.get("Secret", "storefront-credentials").data;
  const storefront = basic(atob(login.username), atob(login.password));
  expect(atob(login.url)).toBe("https://laptop.shop.svc:9200");
  expect((await node.request("GET", "/products/_count?q=title:creme", undefined, storefront)).body.count).toBe(1);
  expect((await node.request("POST", "/products/_doc", {}, storefront)).status).toBe(403);
  expect((await admin("POST", "/products/_doc", { unmapped: 1 })).status).toBe(400);
  await expectNoWrites("/products-v1", "/_index_template", "/_component_template", "/_security/user");

  await Promise.all(objects.reverse().map(({ kind, metadata }) => git.delete(kind, metadata.name)));
  expect(await count("products-v1")).toBe(1);
  for (const path of ["/_index_template/products", "/_component_template/folding", "/_security/role/user:storefront"])
    expect(await statusOf(path)).toBe(404);
  expect((await node.request("GET", "/products/_count", undefined, storefront)).status).toBe(401);
});

test("an index follows its spec, keeps what others have set, and refuses the impossible by name", async () => {
  const properties = { "a.b": { type: "keyword", index: true }, price: { type: "long" } };
  const aliases = { cheap: { routing: 1, filter: { term: { price: 1 } } } };
  await declare("SearchIndex", "books", { settings: { refresh_interval: "5s" }, mappings: { properties }, aliases });
  await ok(admin("PUT", "/books/_settings", { max_result_window: 50 }));
  await addDocument("books", { extra: 1 });
  await expectNoWrites("/books");

  const more = { mappings: { properties: { year: { type: "short" } } }, aliases: { cheap: null, all: {} } };
  await declare("SearchIndex", "books", { settings: { refresh_interval: null, number_of_replicas: 0 }, ...more });
  const { books } = await ok(admin("GET", "/books?flat_settings=true"));
  expect(books.settings).toMatchObject({ "index.max_result_window": "50", "index.number_of_replicas": "0" });
  expect(books.settings).not.toHaveProperty(["index.refresh_interval"]);
  expect([books.aliases, books.mappings.properties.year]).toEqual([{ all: {} }, { type: "short" }]);

  const refusal = async (spec: object, reason = "ImpossibleChange"): Promise<string> => {
    git.apply("SearchIndex", "books", spec);
    return (await git.reaches("SearchIndex", "books", reason)).message;
  };
  expect(await refusal({ settings: { number_of_shards: 3 } })).toContain("number_of_shards cannot change from 1 to 3");
  const retyped = { settings: { number_of_shards: null }, mappings: { properties: { "a.b": { type: "text" } } } };
  expect(await refusal(retyped)).toContain("the field a.b cannot change from keyword to text");
  const analysis = { analyzer: { plain: { tokenizer: "keyword" } } };
  expect(await refusal({ mappings: { properties }, settings: { analysis } }, "Refused")).toContain("analyzer.plain");
  await declare("SearchIndex", "books", { allowReopen: true, onDelete: "Delete" });

  await git.delete("SearchIndex", "books");
  expect(await statusOf("/books")).toBe(404);
});

test("drift is corrected and noted, or only reported", async () => {
  const path = "/_ilm/policy/aging";
  const tamper = () => ok(admin("PUT", path, { policy: { phases: { delete: { actions: { delete: {} } } } } }));
  const age = async () => (await ok(admin("GET", path))).aging.policy.phases.delete.min_age;
  await declare("LifecyclePolicy", "aging", {
    phases: { hot: {}, delete: { min_age: "9d", actions: { delete: {} } } },
  });
  await tamper();
  await eventually(() => expect(git.get("LifecyclePolicy", "aging").status.lastDrift.message).toContain("min_age"), 10);
  expect(await age()).toBe("9d");

  await declare("LifecyclePolicy", "aging", { onDrift: "Report" });
  await tamper();
  expect((await git.reaches("LifecyclePolicy", "aging", "Drifted")).conditions[1].status).toBe("True");
  await expectNoWrites(path);
  await declare("LifecyclePolicy", "aging", { phases: { delete: { min_age: "8d" } } });
  expect(await age()).toBe("8d");
});

test("an index that a policy has taken over is not brought back, and a policy in use outlasts its resource", async () => {
  await declare("LifecyclePolicy", "kept", { phases: {} });
  await declare("SearchIndex", "aged", { settings: { "lifecycle.name": "kept" } });
  await git.delete("LifecyclePolicy", "kept");
  expect(await statusOf("/_ilm/policy/kept")).toBe(200);
  expect(git.kubernetes.writes).toContain("create Event LeftInPlace");
  await ok(admin("DELETE", "/aged"));
  await git.passOver("/aged");
  expect(await statusOf("/aged")).toBe(404);

  git.addCluster(cluster, "another-cluster");
  await eventually(async () => expect(await statusOf("/aged")).toBe(200), 10);
});

test("of two resources with one name the first keeps it, and hands it over without deleting it", async () => {
  await declare("SearchIndex", "z-first", { name: "shared", onDelete: "Delete", settings: { max_result_window: 11 } });
  await addDocument("shared");
  git.apply("SearchIndex", "a-second", { cluster, name: "shared", settings: { max_result_window: 22 } });
  expect((await git.reaches("SearchIndex", "a-second", "NameClaimed")).message).toContain("z-first");
  await expectNoWrites("/shared");
  await git.delete("SearchIndex", "z-first");
  await git.reaches("SearchIndex", "a-second");
  expect([await count("shared"), (await settingsOf("shared"))["index.max_result_window"]]).toEqual([1, "22"]);
});

test("a resource reaches no cluster of another namespace, and goes when its own has gone", async () => {
  const metadata = { namespace: "other", name: "stray" };
  git.kubernetes.patch({ apiVersion: "trawl.dev/v1alpha1", kind: "SearchIndex", metadata, spec: { cluster } });
  const reason = () => git.kubernetes.get("SearchIndex", metadata).status.conditions[0].reason;
  await eventually(() => expect(reason()).toBe("NoSuchCluster"), 10);
  expect(git.requests).toEqual([]);

  await declare("LifecyclePolicy", "idle", { phases: {} });
  await declare("SearchIndex", "orphan", { onDelete: "Delete" });
  expect(git.get("SearchIndex", "orphan").metadata.finalizers).toHaveLength(1);
  git.kubernetes.patch({
    kind: "SearchCluster",
    metadata: { namespace: "shop", name: cluster },
    spec: { paused: true },
  });
  await git.reaches("SearchIndex", "orphan", "ClusterPaused");
  const deleted = git.delete("SearchIndex", "orphan");
  expect((await git.reaches("SearchIndex", "orphan", "ClusterPaused")).phase).toBe("Deleting");
  await git.delete("SearchCluster", cluster);
  await deleted;
  await eventually(() => expect(git.get("LifecyclePolicy", "idle").metadata.finalizers).toEqual([]), 10);
  expect(await statusOf("/orphan")).toBe(200);
});

test("a user's password follows its Secret, and a Secret of someone else's is left alone", async () => {
  git.apply("SearchUser", "ann", { cluster, roles: ["viewer"], passwordSecret: "mine" });
  await git.reaches("SearchUser", "ann", "SecretMissing");
  setPassword("mine", "the-first\n");
  await git.reaches("SearchUser", "ann");
  expect((await logIn("ann", "the-first")).body.roles).toEqual(["viewer"]);
  const from = git.requests.length;
  setPassword("mine", "the-second");
  await eventually(() => expect(git.requests.slice(from)).toContain("PUT /_security/user/ann"), 10);
  await git.passOver("/_security/user/ann");
  expect((await logIn("ann", "the-second")).status).toBe(200);
  expect(JSON.stringify(git.get("SearchUser", "ann").status)).not.toMatch(/lastDrift|the-second/);

  git.apply("SearchUser", "bob", { cluster, secretName: "mine" });
  await git.reaches("SearchUser", "bob", "SecretTaken");
  expect(git.get("Secret", "mine").data).toEqual({ password: btoa("the-second") });
});

test("a repository has its schedule, and a restore runs once and replaces nothing unasked", async () => {
  git.apply("SnapshotRestore", "undo", { cluster, repository: "backups", indices: ["notes"] });
  await git.reaches("SnapshotRestore", "undo", "NoSuchSnapshot");
  await addDocument("notes");
  const schedule = { schedule: "0 2 * * 0", keep: 3, indices: ["notes"] };
  await declare("SnapshotRepository", "backups", { fs: { location: "main" }, ...schedule });
  const { policy } = (await ok(admin("GET", "/_slm/policy/backups"))).backups;
  expect(policy).toMatchObject({ schedule: "0 0 2 ? * SUN", retention: { max_count: 3 } });
  await expectNoWrites("/_snapshot/backups");

  const { snapshot_name: snapshot } = await ok(admin("POST", "/_slm/policy/backups/_execute"));
  expect((await git.reaches("SnapshotRestore", "undo", "Refused")).message).toContain("open index");
  await eventually(() => expect(git.get("SnapshotRepository", "backups").status.lastSnapshot).toBe(snapshot), 10);
  await addDocument("notes");
  await ok(admin("POST", "/notes/_close"));
  await eventually(async () => {
    expect((await git.reaches("SnapshotRestore", "undo", "Refused")).message).toContain("may not be replaced");
  }, 10);

  // As if the operator died each time before it could note that the restore had begun.
  git.kubernetes.loses = (write) => write.startsWith("status SnapshotRestore");
  git.apply("SnapshotRestore", "undo", { replaceClosedIndices: true });
  await eventually(async () => expect(await count("notes")).toBe(1), 10);
  const from = git.requests.length;
  await git.passOver("/_all/_settings");
  git.kubernetes.loses = () => false;
  expect(await git.reaches("SnapshotRestore", "undo")).toMatchObject({ snapshot, indexCount: 1, isFinished: true });

  await ok(admin("DELETE", "/notes"));
  git.apply("SnapshotRestore", "undo", { includeAliases: false });
  await git.reaches("SnapshotRestore", "undo");
  await declare("SnapshotRepository", "backups", { schedule: null });
  expect(await statusOf("/_slm/policy/backups")).toBe(404);
  expect(git.requests.slice(from).filter((request) => request.endsWith("_restore"))).toEqual([]);

  await git.delete("SnapshotRepository", "backups");
  expect(await statusOf("/_snapshot/backups")).toBe(404);
  await declare("SnapshotRepository", "old", { fs: { location: "main" }, readOnly: true });
  await declare("SnapshotRestore", "copy", { repository: "old", renamePattern: "^", renameReplacement: "old-" });
  expect(await count("old-notes")).toBe(1);
});
