import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { EtcdConnection } from "../../../../node/cluster/etcd/etcd-connection.js";

const message = "etcdserver: can only promote a learner member which is in sync with leader";

test.each([
  ["3.4", { error: message, code: 9, message }],
  ["Debian's 3.5", { code: 9, message }],
  ["a stream", { error: { grpc_code: 9, message } }],
])("a refusal in the form of %s is no success", async (_, body) => {
  const server = createServer((_, response) => response.writeHead(400).end(JSON.stringify(body)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const connection = new EtcdConnection({ endpoints: [`http://127.0.0.1:${(server.address() as AddressInfo).port}`] });
  await expect(connection.post("cluster/member/promote", {}, 60_000)).rejects.toMatchObject({
    type: "etcd_refused_exception",
  });
  connection.close();
  server.close();
});

test.concurrent.each([
  ["slow", 0],
  ["frozen", 1],
])("a hedged request outlasts a first member that is %s", async (_, answering) => {
  const asked: ServerResponse[] = [];
  const server = createServer((request, response) => {
    if (asked.push(response) === 2) asked[answering].end(JSON.stringify({ second: request.headers.host }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hosts = ["127.0.0.1", "localhost"].map((host) => `${host}:${(server.address() as AddressInfo).port}`);
  const connection = new EtcdConnection({ endpoints: hosts.map((host) => `http://${host}`) });
  expect(await connection.postHedged("lease/keepalive", {}, 2000)).toEqual({ second: hosts[1] });
  connection.close();
  server.close();
});
