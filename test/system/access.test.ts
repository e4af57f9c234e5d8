/** What callers can reach. The first tests walk the route table, and so cover a new route as soon as it is listed. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { routes } from "../../node/http/routes.js";
import { ok, requester, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";
import { scratchDirectory } from "../support/start-node.js";

/** All that a user without privileges may call. Each is about the user's own account. */
const FOR_EVERY_USER = [
  "/_security/_authenticate",
  "/_security/user/_has_privileges",
  "/_security/user/{user}/_has_privileges",
  "/_security/user/_password",
  "/_security/user/_privileges",
];
const ENDPOINTS = routes.flatMap(({ methods, paths }) =>
  methods.flatMap((method) => paths.map((path) => ({ method, path }))),
);
const NAMING = ["index", "name", "target", "alias"];

const fill = (path: string, name: string): string =>
  path.replace(/\{(\w+)\}/g, (_, part: string) => {
    const special = { type: "kind", id: "1", fields: "*", block: "write", metric: "_all", metrics: "_all" }[part];
    return NAMING.includes(part) ? encodeURIComponent(name) : (special ?? (part === "nodes" ? "_all" : "x"));
  });
const on = (names: string, ...privileges: string[]): object => ({ indices: [{ names: names.split(","), privileges }] });
const status = async (reply: ReturnType<Requester>): Promise<number> => (await reply).status;

const root = scratchDirectory();
let secured: SecuredNode;
let admin: Requester;

beforeAll(async () => {
  secured = await startSecuredNode({ "action.destructive_requires_name": "false" }, join(root, "a", "b", "data"));
  ({ admin } = secured);
  await ok(admin("PUT", "/vault", { aliases: { "vault-door": {} }, settings: { number_of_replicas: 1 } }));
  await ok(admin("PUT", "/vault/_doc/1?refresh", { treasure_field: "treasure" }));
});

test("no route serves a stranger, or a user without privileges", async () => {
  const nobody = await secured.newUser("nobody", {});
  const stranger = requester(secured.node, {});
  const served = [];
  for (const { method, path } of ENDPOINTS) {
    const url = fill(path, "vault");
    if ((await status(stranger(method, url))) !== 401) served.push(`a stranger: ${method} ${path}`);
    const isRefused = (await status(nobody(method, url))) === 403;
    if (isRefused === FOR_EVERY_USER.includes(path)) served.push(`a user: ${method} ${path}`);
  }
  expect(ENDPOINTS.length).toBeGreaterThan(200);
  expect(served).toEqual([]);
});

test("with one index and the monitor privilege, no route shows or changes another index", async () => {
  const tenant = await secured.newKey({ cluster: ["monitor"], ...on("mine*", "all") });
  const snapshot = async (): Promise<unknown[]> => [
    await ok(admin("GET", "/vault")),
    await ok(admin("GET", "/vault/_doc/1")),
    (await ok(admin("GET", "/vault/_stats/indexing,search,refresh"))).indices.vault.primaries.search,
    (await ok(admin("GET", "/_cat/indices/vault?format=json&h=status,uuid,docs.count"))).at(0),
  ];
  const before = await snapshot();
  const { uuid } = before[3] as { uuid: string };
  const leaks = [];
  let successes = 0;
  const bodies = (path: string, name: string): unknown[] => {
    if (path.endsWith("_bulk"))
      return [[{ index: { _index: name, _id: "1" } }, {}, { delete: { _index: name, _id: "1" } }]];
    if (path.endsWith("_msearch/template")) return [[{ index: name }, { source: "{}" }]];
    if (path.endsWith("_search/template")) return [{ source: "{}" }];
    if (path.endsWith("_msearch")) return [[{ index: name }, {}]];
    if (path === "/_reindex")
      return [
        { source: { index: name }, dest: { index: "mine-copy" } },
        { source: { index: "mine" }, dest: { index: name } },
      ];
    if (path.endsWith("_by_query")) return [{ query: { match_all: {} } }];
    if (path.includes("/_termvectors")) return [path.endsWith("_termvectors") ? { doc: {} } : {}];
    if (/_(mget|mtermvectors)$/.test(path)) return [{ docs: [{ _index: name, _id: "1" }] }];
    if (path === "/_aliases") return [{ actions: [{ add: { index: name, alias: "mine-door" } }] }];
    if (path.endsWith("_settings")) return [{ "index.max_result_window": 77 }];
    if (/_mappings?$/.test(path)) return [{ properties: { added: { type: "long" } } }];
    return [path.includes("_update") ? { doc: { added: 1 } } : { text: "added" }, undefined];
  };
  const optionsFor = (path: string): string => {
    const taken = routes.filter(({ paths }) => paths.includes(path)).flatMap(({ params = [] }) => params);
    const options = { level: "shards", detailed: "true", keep_alive: "1s", fields: "*", explain: "true" };
    return new URLSearchParams(Object.entries(options).filter(([name]) => taken.includes(name))).toString();
  };
  for (const name of ["vault", "vault-door", "<vault>", "*", "_all", "mine,vault*"]) {
    // Those that destroy come last, so that the others find the tenant's own index.
    const isDestructive = (each: (typeof ENDPOINTS)[number]): number =>
      Number(each.method === "DELETE" || /_close|_block/.test(each.path));
    await tenant("DELETE", "/mine");
    await ok(tenant("PUT", "/mine/_doc/1?refresh", { a: 1 }));
    for (const { method, path } of ENDPOINTS.toSorted((a, b) => isDestructive(a) - isDestructive(b))) {
      const takesName =
        NAMING.some((part) => path.includes(`{${part}}`)) ||
        /_(bulk|msearch(\/template)?|mget|mtermvectors|reindex|aliases)$/.test(path);
      if (!takesName && name !== "*") continue;
      for (const body of method === "PUT" || method === "POST" ? bodies(path, name) : [undefined]) {
        const reply = await tenant(method, `${fill(path, name)}?${optionsFor(path)}`, body);
        // An answer may repeat the name that was asked for.
        const secrets = ["treasure", uuid, ...(name.includes("vault") ? [] : ["vault"])];
        const at = Math.max(...secrets.map((secret) => reply.text.indexOf(secret)), reply.status >= 500 ? 0 : -1);
        if (at >= 0) leaks.push(`${method} ${path} as ${name}: ${reply.text.substring(at - 100, at + 100)}`);
        if (reply.status < 300) successes++;
      }
    }
  }
  expect(leaks).toEqual([]);
  expect(successes).toBeGreaterThan(200);
  expect(await snapshot()).toEqual(before);
  expect((await ok(tenant("GET", "/_cluster/health"))).active_primary_shards).toBeGreaterThan(0);
});

test("a refusal is the same whether or not the index exists", async () => {
  const reader = await secured.newKey(on("books", "read"));
  const [real, absent] = [await reader("GET", "/vault/_search"), await reader("GET", "/other/_search")];
  expect(real.body.error).toMatchObject({ type: "security_exception", reason: expect.stringContaining("[read,all]") });
  expect(absent.text.replaceAll("other", "vault")).toBe(real.text);
  expect((await ok(reader("GET", "/vault/_search?ignore_unavailable"))).hits.hits).toEqual([]);
});

test("each write needs its own privilege, in a bulk of any size and alone", async () => {
  await ok(admin("PUT", "/log/_doc/1", { a: 1 }));
  const allowed = async (...privileges: string[]): Promise<string[]> => {
    const writer = await secured.newKey(on("log*", ...privileges));
    const fresh = `log-${privileges.join("-")}`;
    const writes: [string, object[], ...Parameters<Requester>][] = [
      ["append", [{ index: { _index: "log" } }, {}], "POST", "/log/_doc", {}],
      ["create", [{ create: { _index: "log", _id: "1" } }, {}], "PUT", "/log/_create/1", {}],
      ["overwrite", [{ index: { _index: "log", _id: "1" } }, {}], "PUT", "/log/_doc/1", {}],
      ["update", [{ update: { _index: "log", _id: "1" } }, { doc: {} }], "POST", "/log/_update/1", { doc: {} }],
      [
        "peek",
        [{ update: { _index: "log", _id: "1" } }, { doc: {}, _source: true }],
        "POST",
        "/log/_update/1?_source=true",
        { doc: {} },
      ],
      ["delete", [{ delete: { _index: "log", _id: "2" } }], "DELETE", "/log/_doc/2"],
      ["new index", [{ index: { _index: fresh } }, {}], "POST", `/${fresh}/_doc`, {}],
      ["elsewhere", [{ index: { _index: "<vault>" } }, {}], "POST", "/vault/_doc", {}],
    ];
    const alone = [];
    for (const [name, , ...request] of writes) if ((await status(writer(...request))) !== 403) alone.push(name);
    for (const padding of ["", "x".repeat(100_000)]) {
      const lines = [...writes.flatMap(([, action]) => action), { index: { _index: "vault" } }, { padding }];
      const { items } = await ok(writer("POST", "/_bulk", lines));
      const passed = writes.filter((_, i) => Object.values<{ status: number }>(items[i])[0].status !== 403);
      expect(passed.map(([name]) => name)).toEqual(alone);
    }
    return alone;
  };
  expect(await allowed("delete")).toEqual(["delete"]);
  expect(await allowed("create_doc")).toEqual(["append", "create"]);
  expect(await allowed("create", "auto_configure")).toEqual(["append", "create", "overwrite", "new index"]);
  expect(await allowed("write")).toEqual(["append", "create", "overwrite", "update", "delete"]);
  expect(await allowed("index", "read")).toEqual(["append", "create", "overwrite", "update", "peek"]);
});

test("a terms lookup reads as the caller", async () => {
  await ok(admin("PUT", "/guesses/_doc/1?refresh", { word: "treasure" }));
  const query = { terms: { word: { index: "vault", id: "1", path: "treasure_field" } } };
  const reader = await secured.newKey({
    indices: [
      { names: "guesses", privileges: "read" },
      { names: "vault", privileges: "view_index_metadata" },
    ],
  });
  expect((await ok(admin("POST", "/guesses/_count", { query }))).count).toBe(1);
  for (const api of ["_search", "_count", "_validate/query?explain"]) {
    expect(await status(reader("POST", `/guesses/${api}`, { query }))).toBe(403);
  }
  expect(await status(reader("POST", "/guesses/_field_caps?fields=*", { index_filter: query }))).toBe(403);
});

test("a privilege on an alias reaches its index only through the alias", async () => {
  await ok(admin("PUT", "/shared", { aliases: { "tenant-a": { filter: { term: { owner: "a" } } }, "tenant-b": {} } }));
  await ok(admin("POST", "/shared/_bulk?refresh", [{ index: {} }, { owner: "a" }, { index: {} }, { owner: "b" }]));
  const tenant = await secured.newKey(on("tenant-a", "read", "view_index_metadata"));
  for (const path of ["/tenant-a", "/*", ""]) expect((await ok(tenant("GET", `${path}/_count`))).count).toBe(1);
  for (const name of ["shared", "tenant-b"]) expect(await status(tenant("GET", `/${name}/_count`))).toBe(403);
  expect(Object.keys((await ok(tenant("GET", "/_alias"))).shared.aliases)).toEqual(["tenant-a"]);
  const { _scroll_id: scroll_id } = await ok(tenant("GET", "/tenant-a/_search?scroll=1m"));
  await ok(tenant("POST", "/_search/scroll", { scroll_id }));
});

test("no alias can be made that opens an index, by any road", async () => {
  const indices = [
    { names: "own*", privileges: "all" },
    { names: "kept", privileges: "manage" },
  ];
  const maker = await secured.newKey({ cluster: ["manage_index_templates"], indices });
  await ok(admin("PUT", "/kept"));
  await ok(admin("PUT", "/own", { aliases: { "own-1": {}, theirs: {} } }));
  await ok(admin("PUT", "/_component_template/door", { template: { aliases: { "own-door": {} } } }));
  const aliases = { "own-door": {} };
  const attempts: Parameters<Requester>[] = [
    ["PUT", "/vault/_alias/own-door"],
    ["PUT", "/own/_alias/own-door", { index: "vault" }],
    ["PUT", "/kept/_alias/own-door"],
    ["PUT", "/own/_alias/vault-door"],
    ["DELETE", "/own/_alias/theirs"],
    ["POST", "/_aliases", { actions: [{ remove_index: { index: "vault" } }] }],
    ["PUT", "/own-2", { aliases: { "vault-door": { is_write_index: true } } }],
    ["PUT", "/%3Cvault-%7Bnow%7D%3E"],
    ["PUT", "/_template/t", { index_patterns: ["vault*"], aliases }],
    ["PUT", "/_index_template/t", { index_patterns: ["vault*"], template: { aliases } }],
    ["PUT", "/_index_template/t", { index_patterns: ["vault*"], composed_of: ["door"] }],
    ["PUT", "/_component_template/c", { template: { aliases } }],
  ];
  for (const attempt of attempts) expect([attempt, await status(maker(...attempt))]).toEqual([attempt, 403]);
  await ok(maker("PUT", "/_index_template/t", { index_patterns: ["own-t*"], composed_of: ["door"] }));
  await ok(maker("PUT", "/own/_alias/own-3"));
  await ok(maker("DELETE", "/own/_alias/*"));
  expect((await ok(admin("GET", "/own/_alias"))).own.aliases).toEqual({ theirs: {} });
});

test("a scroll or point in time serves only its owner, while the owner may read its indices", async () => {
  await ok(admin("PUT", "/diary/_doc/1?refresh", { a: 1 }));
  const owner = await secured.newUser("owner", on("diary,other", "read"));
  const other = await secured.newKey(on("diary", "read"));
  const { _scroll_id: scroll_id } = await ok(owner("GET", "/diary/_search?scroll=1m"));
  const { id } = await ok(owner("POST", "/diary/_pit?keep_alive=1m"));
  const use = async (caller: Requester, alter = (text: string) => text): Promise<number[]> => [
    await status(caller("POST", "/_search/scroll", { scroll_id: alter(scroll_id), scroll: "1m" })),
    await status(caller("POST", "/_search", { pit: { id: alter(id) } })),
  ];
  expect(await use(other)).toEqual([404, 404]);
  expect(await status(other("DELETE", "/_search/scroll", { scroll_id }))).toBe(404);
  expect(await status(other("DELETE", "/_pit", { id }))).toBe(404);
  expect(await status(other("DELETE", "/_search/scroll/_all"))).toBe(403);
  expect(await use(owner)).toEqual([200, 200]);

  await ok(admin("PUT", "/_security/role/owner", on("other", "read")));
  expect(await use(owner)).toEqual([403, 403]);
  const rename = (text: string): string =>
    Buffer.from(Buffer.from(text, "base64url").toString().replaceAll("diary", "other")).toString("base64url");
  expect(await use(owner, rename)).toEqual([404, 404]);
  expect(await status(owner("DELETE", "/_pit", { id }))).toBe(200);
});

test("descriptions of tasks are for those who may read every index", async () => {
  const watcher = await secured.newKey({ cluster: ["monitor"] });
  const described = async (caller: Requester): Promise<boolean> =>
    (await caller("GET", "/_tasks?detailed")).text.includes('"description"');
  expect([await described(admin), await described(watcher)]).toEqual([true, false]);
});

test("no name, setting or id leads outside the data directory", async () => {
  const escapes = ["..", "../escape", "../../../escape", "..\\escape", join(root, "escape"), "<..{now{/}}escape>"];
  for (const escape of escapes) {
    const part = encodeURIComponent(escape).replaceAll(".", "%2E");
    expect(await status(admin("PUT", `/${part}`))).toBe(400);
    expect((await ok(admin("POST", "/_bulk", [{ index: { _index: escape } }, {}]))).errors).toBe(true);
    expect(await status(admin("PUT", "/paths", { settings: { "index.data_path": escape } }))).toBe(400);
    // Directories are named by UUID, and one that is given is replaced.
    await ok(admin("PUT", "/paths", { settings: { "index.uuid": escape } }));
    expect((await ok(admin("GET", "/paths/_settings"))).paths.settings.index.uuid).toMatch(/^[\w-]{22}$/);
    await ok(admin("DELETE", "/paths"));
    for (const kind of ["stop", "synonym"]) {
      const filter = { type: kind, [kind === "stop" ? "stopwords_path" : "synonyms_path"]: escape };
      expect(await status(admin("POST", "/_analyze", { tokenizer: "standard", filter: [filter], text: "a" }))).toBe(
        400,
      );
    }
    expect(await status(admin("PUT", "/_cluster/settings", { persistent: { "path.data": escape } }))).toBe(400);
    await ok(admin("PUT", `/ids/_doc/${part}?routing=${part}`, { [`f${escape.replaceAll(".", "")}`]: 1 }));
    await ok(admin("PUT", `/_security/role/${part}`, {}));
  }
  await ok(admin("POST", "/ids/_flush"));
  const files = readdirSync(root, { recursive: true, encoding: "utf8" });
  expect(files.filter((path) => !path.startsWith(join("a", "b", "data")))).toEqual(["a", join("a", "b")]);
  expect(files.filter((path) => /escape|vault/.test(path))).toEqual([]);
  expect(existsSync(join(root, "..", "escape"))).toBe(false);
});
