import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory, startNode, type Reply, type TestNode } from "./start-node.js";

export type Requester = (method: string, path: string, body?: unknown) => Promise<Reply>;

export const ADMIN_PASSWORD = "open-sesame";

export function basic(user: string, password: string): Record<string, string> {
  return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` };
}

export function requester(node: Pick<TestNode, "request">, headers: Record<string, string>): Requester {
  return (method, path, body) => node.request(method, path, body, headers);
}

export async function ok(reply: Promise<Reply>): Promise<Reply["body"]> {
  const { status, text, body } = await reply;
  if (status >= 300) throw new Error(`answered ${status}: ${text}`);
  return body;
}

export interface SecuredNode {
  readonly node: TestNode;
  readonly passwordFile: string;
  readonly admin: Requester;
  /** Has a role of its own name, and the password `NAME-password`. */
  readonly newUser: (name: string, role: object) => Promise<Requester>;
  /** An API key of the admin's, which spares a test the hashing of a password. */
  readonly newKey: (role: object) => Promise<Requester>;
}

export async function startSecuredNode(settings: Record<string, string> = {}, data?: string): Promise<SecuredNode> {
  const passwordFile = join(scratchDirectory(), "password");
  writeFileSync(passwordFile, ADMIN_PASSWORD);
  const node = await startNode({ data, settings: { "security.admin.password_file": passwordFile, ...settings } });
  const admin = requester(node, basic("admin", ADMIN_PASSWORD));
  return {
    node,
    passwordFile,
    admin,
    async newUser(name, role) {
      await ok(admin("PUT", `/_security/role/${name}`, role));
      await ok(admin("PUT", `/_security/user/${name}`, { password: `${name}-password`, roles: [name] }));
      return requester(node, basic(name, `${name}-password`));
    },
    async newKey(role) {
      const { encoded } = await ok(admin("POST", "/_security/api_key", { name: "test", role_descriptors: { role } }));
      return requester(node, { authorization: `ApiKey ${encoded}` });
    },
  };
}
