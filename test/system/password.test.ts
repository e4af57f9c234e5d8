import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTrawl } from "../support/run-trawl.js";
import { scratchDirectory, startNode } from "../support/start-node.js";

const PASSWORD = "sé:same";
const basic = (credentials: string): Record<string, string> => ({
  authorization: `Basic ${Buffer.from(credentials).toString("base64")}`,
});

test("a node with a password serves only those who give it, and never shows it", async () => {
  const file = join(scratchDirectory(), "password");
  writeFileSync(file, `${PASSWORD}\n`);
  const node = await startNode({ settings: { "security.admin.password_file": file, "logger.level": "debug" } });
  const admin = basic(`admin:${PASSWORD}`);

  const wrong = [
    {},
    basic("admin:"),
    basic(`admin:${PASSWORD}!`),
    basic(`root:${PASSWORD}`),
    { authorization: "Basic" },
  ];
  for (const headers of wrong) {
    const reply = await node.request("PUT", "/secret/_doc/1", { a: 1 }, headers);
    expect(reply).toMatchObject({ status: 401, body: { status: 401, error: { type: "security_exception" } } });
    expect(reply.headers["www-authenticate"]).toMatch(/^Basic realm=/);
  }
  expect((await node.request("GET", "/no/such/route/at/all")).status).toBe(401);
  expect((await node.request("GET", "/secret", undefined, admin)).status).toBe(404);

  const load = (): ReturnType<typeof runTrawl> =>
    runTrawl("load", "examples/catches.csv", "--index", "catches", "--url", node.url);
  expect(await load()).toMatchObject({ code: 1, stderr: expect.stringContaining("missing authentication") });
  process.env.TRAWL_ADMIN_PASSWORD = PASSWORD;
  expect((await load().finally(() => delete process.env.TRAWL_ADMIN_PASSWORD)).code).toBe(0);
  expect((await node.request("GET", "/catches/_count", undefined, admin)).body.count).toBe(40);

  const details = await node.request("GET", "/_nodes", undefined, admin);
  expect(details.status).toBe(200);
  expect([details.text, ...node.log].join("\n")).not.toContain(PASSWORD);
});
