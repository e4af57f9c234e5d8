/** Two single nodes. The follower reaches the leader through TLS, with an API key, over a link that can be cut. */
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { connect, type AddressInfo } from "node:net";
import { createServer, type Server } from "node:tls";
import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { documentsOf, expectIdentical, mixedBulk, startLink, type Link } from "../support/following.js";
import { ok, requester, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";
import { scratchDirectory, startNode, type Reply, type TestNode } from "../support/start-node.js";

const SETTINGS = { "node.processors": "1", "indices.lifecycle.poll_interval": "100ms", "management.port": "0" };
const QUICK = { max_retry_delay: "100ms" };
let secured: SecuredNode;
let followerNode: TestNode;
let front: Server;
let link: Link;
let remote: Record<string, string>;

const leader: Requester = (...request) => secured.admin(...request);
const follower: Requester = (...request) => followerNode.request(...request);
const setRemote = (name: string, settings: object): Promise<Reply> =>
  follower("PUT", "/_cluster/settings", { persistent: { [`cluster.remote.${name}`]: settings } });
const follow = (name: string, leader_index = name, more = {}): Promise<Reply> =>
  follower("PUT", `/${name}/_ccr/follow?wait_for_active_shards=1`, {
    remote_cluster: "east",
    leader_index,
    ...QUICK,
    ...more,
  });
const write = (index: string, round: number): Promise<unknown> =>
  ok(leader("POST", `/${index}/_bulk`, mixedBulk(round)));
const statsOf = async (index: string): Promise<Reply["body"]> =>
  (await ok(follower("GET", `/${index}/_ccr/stats`))).indices[0];
const namesOf = async (pattern: string): Promise<string[]> =>
  Object.keys(await ok(follower("GET", `/${pattern}/_settings?expand_wildcards=all`))).sort();
const expectProblem = (index: string, type: string): Promise<void> =>
  eventually(
    async () => expect((await statsOf(index)).shards[0].read_exceptions).toMatchObject([{ exception: { type } }]),
    20,
  );

beforeAll(async () => {
  const credentials = await (await createAuthority()).issue();
  [secured, followerNode] = await Promise.all([startSecuredNode(SETTINGS), startNode({ settings: SETTINGS })]);
  // As a Service would, it stays where it is while the leader restarts.
  front = createServer(credentials, (near) => {
    const far = connect(Number(new URL(secured.node.url).port), "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from
        .on("error", () => undefined)
        .on("close", () => to.destroy())
        .pipe(to);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  link = await startLink((front.address() as AddressInfo).port);
  const role = {
    cluster: ["read_ccr"],
    indices: [{ names: ["shelved", "books", "log*", "shelf*"], privileges: ["read"] }],
  };
  const { encoded } = await ok(leader("POST", "/_security/api_key", { name: "west", role_descriptors: { role } }));
  remote = { url: `https://127.0.0.1:${link.port}`, api_key: encoded, certificate_authorities: String(credentials.ca) };
  await ok(setRemote("east", remote));
});

afterAll(() => {
  link.close();
  front.close();
});

test("a remote is reached only with its authority and key, and the key is shown nowhere", async () => {
  await ok(leader("PUT", "/private"));
  await ok(setRemote("untrusted", { ...remote, certificate_authorities: null }));
  await ok(setRemote("keyless", { ...remote, api_key: null }));
  expect(await ok(follower("GET", "/_remote/info"))).toMatchObject({
    east: { connected: true, cluster_credentials: "::es_redacted::" },
    untrusted: { connected: false, error: { reason: expect.stringContaining("certificate") } },
    keyless: { connected: false, error: { type: "security_exception" } },
  });
  const refused = [
    await setRemote("plain", { url: "http://leader.invalid:9200" }),
    await setRemote("east", { url: "https://127.0.0.1:1" }),
    await setRemote("east", { api_key: `${remote.api_key} ` }),
    await setRemote("east", { api_key_file: "key" }),
    await follow("private"),
    await follow("books"),
    await follow("books", "books", { remote_cluster: "nowhere" }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([400, 400, 400, 400, 403, 404, 404]);
  const paths = ["/_cluster/settings?include_defaults", "/_cluster/state", "/_nodes", "/_remote/info"];
  const shown = [
    ...refused,
    await setRemote("east", remote),
    ...(await Promise.all(paths.map((path) => follower("GET", path)))),
  ];
  expect([...shown.map(({ text }) => text), ...followerNode.log].join()).not.toContain(remote.api_key);
  const reader = await secured.newKey({ indices: [{ names: ["*"], privileges: ["read"] }] });
  expect((await reader("GET", "/_ccr/leader/v1/indices/private")).status).toBe(403);
  expect(
    (await requester(secured.node, { authorization: `ApiKey ${remote.api_key}` })("GET", "/_ccr/leader/v1/indices"))
      .body,
  ).toEqual({ indices: [] });
});

test("a follower copies its leader, follows its writes and metadata, and takes none of its own", async () => {
  await ok(leader("PUT", "/books", { settings: { number_of_shards: 2, number_of_replicas: 0 }, aliases: { old: {} } }));
  for (const round of [0, 1]) await write("books", round);
  expect((await follow("copy", "books", { settings: { number_of_shards: 3 } })).status).toBe(400);
  expect(await ok(follow("copy", "books", { settings: { priority: 7 } }))).toMatchObject({
    index_following_started: true,
  });
  await ok(follower("PUT", "/copy/_alias/own"));
  for (const round of [2, 3, 4]) await write("books", round);
  const actions = [
    { remove: { index: "books", alias: "old" } },
    { add: { index: "books", alias: "new", filter: { term: { n: 1 } } } },
  ];
  await ok(leader("POST", "/_aliases", { actions }));
  await ok(leader("PUT", "/books/_settings", { max_result_window: 20_000, priority: 1 }));
  // What was indexed under a mapping that is no longer the leader's is indexed alike.
  await ok(follower("POST", "/copy/_ccr/pause_follow"));
  await ok(leader("PUT", "/books/_mapping", { dynamic: false }));
  await ok(leader("PUT", "/books/_doc/loose", { unmapped: 1 }));
  await ok(leader("PUT", "/books/_mapping", { dynamic: "strict" }));
  await ok(follower("POST", "/copy/_ccr/resume_follow"));
  expect((await expectIdentical(leader, follower, "books", "copy")).length).toBeGreaterThan(100);
  await ok(leader("PUT", "/books/_mapping", { dynamic: true }));
  const { books } = await ok(leader("GET", "/books"));
  await eventually(async () => {
    const { copy } = await ok(follower("GET", "/copy"));
    expect([copy.mappings, copy.aliases]).toEqual([books.mappings, { ...books.aliases, own: {} }]);
    expect(copy.settings.index).toMatchObject({ max_result_window: "20000", priority: "7" });
  }, 20);
  expect((await ok(follower("GET", "/copy/_count?q=field_4:*"))).count).toBeGreaterThan(0);
  expect(await statsOf("copy")).toMatchObject({
    total_global_checkpoint_lag: 0,
    shards: [{ stage: "following" }, { read_exceptions: [] }],
  });
  expect((await follower("PUT", "/copy/_doc/1", {})).status).toBe(403);
  expect((await follower("PUT", "/copy/_mapping", { properties: { mine: { type: "long" } } })).status).toBe(403);
});

test("it resumes from the log after a partition, and after both sides have crashed", async () => {
  const uuidOf = async (): Promise<string> => (await ok(follower("GET", "/copy"))).copy.settings.index.uuid;
  const uuid = await uuidOf();
  await ok(
    leader("PUT", "/shelf-gone", { settings: { "translog.retention.size": "0b", "translog.retention.age": "0s" } }),
  );
  await ok(leader("PUT", "/shelf-back"));
  for (const index of ["shelf-gone", "shelf-back"]) {
    await write(index, 0);
    await ok(follow(index));
  }
  await ok(leader("POST", "/_flush"));
  // The leader's disk will lose the next write to this index, as if it had been restored.
  const { uuid: backUuid } = (await ok(leader("GET", "/shelf-back")))["shelf-back"].settings.index;
  const [directory, backup] = [`${secured.node.data}/indices/${backUuid}`, scratchDirectory()];
  cpSync(directory, backup, { recursive: true });
  await write("shelf-back", 1);
  await expectIdentical(leader, follower, "shelf-back");

  link.cut();
  for (const index of ["books", "shelf-gone"]) await write(index, 5);
  await ok(leader("POST", "/_flush"));
  await expectProblem("copy", "connect_transport_exception");
  expect((await statsOf("copy")).shards[0].time_since_caught_up_millis).toBeGreaterThan(0);
  const { management } = followerNode.log.map((line) => JSON.parse(line)).find((entry) => entry.management);
  const metrics = await (await fetch(`http://127.0.0.1:${management}/metrics`)).text();
  expect(metrics).toMatch(/^trawl_follower_lag_seconds \d/m);
  expect(metrics).toMatch(/^trawl_follower_failing_shards [1-9]/m);
  await Promise.all([secured.node.kill(), followerNode.kill()]);
  rmSync(directory, { recursive: true });
  cpSync(backup, directory, { recursive: true });
  [secured, followerNode] = await Promise.all([
    startSecuredNode(SETTINGS, secured.node.data),
    startNode({ data: followerNode.data, settings: SETTINGS }),
  ]);
  await write("books", 6);
  for (const round of [2, 3]) await write("shelf-back", round);
  link.heal();
  await expectIdentical(leader, follower, "books", "copy");
  expect(await uuidOf()).toBe(uuid);
});

test("it copies afresh if history is gone, and also keeps its old data if the leader has lost some", async () => {
  for (const index of ["shelf-gone", "shelf-back"]) await expectIdentical(leader, follower, index);
  expect(await namesOf(".follow-*,.superseded-*")).toEqual([expect.stringMatching(/^\.superseded-shelf-back-/)]);
  const [kept] = await namesOf(".superseded-*");
  expect((await ok(follower("GET", `/${kept}/_count?q=round:1`))).count).toBeGreaterThan(0);
  await write("shelf-gone", 6);
  await expectIdentical(leader, follower, "shelf-gone");
  expect((await ok(follower("GET", "/shelf-g*/_search"))).hits.hits[0]._index).toBe("shelf-gone");
});

test("it outlives a deleted leader, and follows one that takes its name", async () => {
  const documents = await documentsOf(follower, "shelf-gone");
  await ok(leader("DELETE", "/shelf-gone"));
  await expectProblem("shelf-gone", "index_not_found_exception");
  expect(await documentsOf(follower, "shelf-gone")).toEqual(documents);
  await ok(leader("PUT", "/shelf-gone", { settings: { number_of_shards: 2 }, aliases: { again: {} } }));
  await write("shelf-gone", 7);
  await expectIdentical(leader, follower, "shelf-gone", "again");
  expect(await documentsOf(follower, (await namesOf(".superseded-shelf-gone-*"))[0])).toEqual(documents);
});

test("a time series is followed with its ids, and a new analyzer with its restart", async () => {
  const properties = {
    host: { type: "keyword", time_series_dimension: true },
    load: { type: "double", time_series_metric: "gauge" },
  };
  await ok(
    leader("PUT", "/shelf-series", {
      settings: { mode: "time_series", routing_path: ["host"], number_of_shards: 2 },
      mappings: { properties },
    }),
  );
  await ok(follow("shelf-series"));
  await ok(
    leader("PUT", "/shelf-series/_settings?reopen", { analysis: { analyzer: { whole: { tokenizer: "keyword" } } } }),
  );
  await ok(leader("PUT", "/shelf-series/_mapping", { properties: { note: { type: "text", analyzer: "whole" } } }));
  const lines = ["a", "b", "c"].flatMap((host) => [
    { index: {} },
    { "@timestamp": 1000, host, load: 1, note: "Two Words" },
  ]);
  const { items } = await ok(leader("POST", "/shelf-series/_bulk", lines));
  expect(await expectIdentical(leader, follower, "shelf-series")).toHaveLength(3);
  await ok(follower("GET", `/shelf-series/_doc/${items[0].index._id}`));
  expect((await ok(follower("POST", "/shelf-series/_count", { query: { term: { note: "Two Words" } } }))).count).toBe(
    3,
  );
});

test("a closed follower stands still until it is opened", async () => {
  await write("shelved", 0);
  await ok(follow("shelved", "shelved"));
  await expectIdentical(leader, follower, "shelved");
  await ok(follower("POST", "/shelved/_close"));
  await write("shelved", 1);
  const { indices } = await ok(follower("GET", "/shelved/_ccr/stats"));
  expect(indices[0].shards).toMatchObject([{ stage: "closed" }]);
  await ok(follower("POST", "/shelved/_open"));
  await expectIdentical(leader, follower, "shelved");
});

test("after pause and unfollow it is an ordinary index", async () => {
  expect((await follower("POST", "/copy/_ccr/unfollow")).status).toBe(400);
  await ok(follower("POST", "/copy/_ccr/pause_follow"));
  expect((await ok(follower("GET", "/copy/_ccr/info"))).follower_indices).toEqual([
    { follower_index: "copy", remote_cluster: "east", leader_index: "books", status: "paused" },
  ]);
  await ok(follower("POST", "/copy/_ccr/unfollow"));
  const { _seq_no, _primary_term, _version } = await ok(follower("GET", "/copy/_doc/loose"));
  const path = `/copy/_doc/loose?if_seq_no=${_seq_no}&if_primary_term=${_primary_term}`;
  expect(await ok(follower("PUT", path, { mine: true }))).toMatchObject({ _version: _version + 1 });
});

test("a pattern follows new indices and streams, and a policy unfollows those that have rolled over", async () => {
  const policy = { policy: { phases: { hot: { actions: { rollover: { max_docs: 2 } } } } } };
  for (const side of [leader, follower]) await ok(side("PUT", "/_ilm/policy/rolling", policy));
  const template = { settings: { "lifecycle.name": "rolling", number_of_replicas: 0 } };
  await ok(leader("PUT", "/_index_template/stream", { index_patterns: ["logstream"], data_stream: {}, template }));
  await ok(leader("PUT", "/log-before"));
  const pattern = {
    remote_cluster: "east",
    leader_index_patterns: ["log*"],
    leader_index_exclusion_patterns: ["*-not"],
    follow_index_pattern: "{{leader_index}}-east",
  };
  await ok(follower("PUT", "/_ccr/auto_follow/logs", pattern));
  expect(await ok(follower("GET", "/_ccr/auto_follow/logs"))).toEqual({
    patterns: [{ name: "logs", pattern: { ...pattern, active: true } }],
  });
  await ok(follower("PUT", "/log-taken-east"));
  for (const name of ["log-not", "log-taken"]) await ok(leader("PUT", `/${name}`));
  await ok(leader("PUT", "/log-1", { aliases: { writing: { is_write_index: true } } }));
  const event = [{ create: {} }, { "@timestamp": 1 }];
  await ok(leader("POST", "/logstream/_bulk?refresh", [...event, ...event]));
  await eventually(async () => expect(await namesOf("writing")).toEqual(["log-1-east"]), 50);
  await ok(leader("POST", "/writing/_rollover"));
  await eventually(async () => {
    const { follower_indices } = await ok(follower("GET", "/log*/_ccr/info"));
    const names = follower_indices.map((each: Reply["body"]) => each.follower_index);
    expect(names).toEqual([expect.stringMatching(/^\.ds-logstream-east-.*-000002$/), "log-000002-east", "log-1-east"]);
    expect(await ok(follower("GET", "/_alias/writing"))).toEqual({
      "log-1-east": { aliases: { writing: { is_write_index: false } } },
      "log-000002-east": { aliases: { writing: { is_write_index: true } } },
    });
  }, 50);
  await ok(leader("POST", "/logstream/_bulk", event));
  expect(await expectIdentical(leader, follower, "logstream", "logstream-east")).toHaveLength(3);
  expect((await ok(follower("GET", "/_ccr/stats"))).auto_follow_stats).toMatchObject({
    number_of_successful_follow_indices: 4,
    recent_auto_follow_errors: [{ leader_index: "logs:log-taken" }],
  });
  await ok(follower("PUT", "/logstream-east/_alias/streamed", { is_write_index: true }));
  for (const name of ["logstream-east", "streamed"])
    expect((await follower("POST", `/${name}/_rollover`)).text).toContain("it is a replicated data stream");
  for (const [verb, active] of [
    ["pause", false],
    ["resume", true],
  ]) {
    await ok(follower("POST", `/_ccr/auto_follow/logs/${verb}`));
    expect((await ok(follower("GET", "/_ccr/auto_follow"))).patterns[0].pattern.active).toBe(active);
  }
  await ok(follower("DELETE", "/_ccr/auto_follow/logs"));
  await ok(follower("POST", "/_data_stream/_promote/logstream-east"));
  await ok(follower("PUT", "/_index_template/stream", { index_patterns: ["logstream-east"], data_stream: {} }));
  await ok(follower("POST", "/logstream-east/_rollover"));
  await ok(follower("POST", "/logstream-east/_doc", event[1]));
});

test("a policy deletes a leader only once its follower has gone", async () => {
  await ok(leader("PUT", "/_ilm/policy/deleting", { policy: { phases: { delete: { actions: { delete: {} } } } } }));
  await ok(leader("PUT", "/shelf-back/_settings", { "lifecycle.name": "deleting" }));
  await eventually(
    async () => expect((await leader("GET", "/shelf-back/_ilm/explain")).text).toContain("is still followed by"),
    20,
  );
  await ok(follower("DELETE", "/shelf-back"));
  await eventually(async () => expect((await leader("HEAD", "/shelf-back")).status).toBe(404), 50);
});

test("a leader can forget a follower that is paused", async () => {
  await ok(follower("POST", "/shelf-gone/_ccr/pause_follow"));
  await ok(leader("PUT", "/shelf-gone/_settings", { "lifecycle.name": "deleting" }));
  const follower_index_uuid = (await ok(follower("GET", "/shelf-gone")))["shelf-gone"].settings.index.uuid;
  await ok(leader("POST", "/shelf-gone/_ccr/forget_follower", { follower_index_uuid }));
  await eventually(async () => expect((await leader("HEAD", "/shelf-gone")).status).toBe(404), 50);
});
