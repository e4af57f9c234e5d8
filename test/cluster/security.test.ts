import { eventually } from "../support/eventually.js";
import { basic, ok, requester } from "../support/secured-node.js";
import { startCluster } from "../support/start-cluster.js";
import { send } from "../support/start-node.js";

test("users hold on every coordinator at once, and without a master", async () => {
  const cluster = await startCluster({ hot: 1, coordinators: 2 });
  const as = (headers: Record<string, string>) =>
    cluster.urls.map((url) => requester({ request: (...args) => send(url, args[0], args[1], args[2], headers) }, {}));
  const [stranger, root] = [as({}), as(basic("root", "root-password"))];
  await ok(stranger[0]("PUT", "/logs/_doc/1?refresh", { a: 1 }));
  await ok(stranger[0]("PUT", "/_security/user/root", { password: "root-password", roles: ["superuser"] }));
  expect((await stranger[1]("GET", "/logs/_doc/1")).status).toBe(401);

  const role = { indices: [{ names: "logs", privileges: "read" }] };
  const newKey = () => ok(root[0]("POST", "/_security/api_key", { name: "k", role_descriptors: { role } }));
  const [kept, revoked] = [await newKey(), await newKey()];
  const [reader, former] = [kept, revoked].map(({ encoded }) => as({ authorization: `ApiKey ${encoded}` }));
  const { _scroll_id: scroll_id } = await ok(reader[0]("GET", "/logs/_search?scroll=1m"));
  expect((await former[1]("POST", "/_search/scroll", { scroll_id })).status).toBe(404);
  await ok(reader[1]("POST", "/_search/scroll", { scroll_id }));
  await ok(root[0]("DELETE", "/_security/api_key", { ids: [revoked.id] }));
  expect((await former[1]("GET", "/logs/_count")).status).toBe(401);

  await cluster.node("master-0").kill();
  await eventually(async () =>
    expect((await ok(root[1]("GET", "/_cluster/state/master_node"))).master_node).toBeNull(),
  );
  expect((await ok(reader[1]("GET", "/logs/_count"))).count).toBe(1);
  expect((await stranger[1]("GET", "/")).status).toBe(401);
});
