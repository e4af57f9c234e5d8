import type { Logger } from "../../../node/base/logger.js";
import { EMPTY_STATE, type ClusterState } from "../../../node/cluster/cluster-state.js";
import { rowsOf } from "../../../node/cluster/tables.js";
import { AuditLog } from "../../../node/security/audit-log.js";
import { applyNewKey, applyUserChange } from "../../../node/security/changes.js";
import { HashQueue } from "../../../node/security/hash-queue.js";
import { superuser } from "../../../node/security/principal.js";
import { API_KEYS, type ApiKey } from "../../../node/security/records.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

test("hashes run one at a time, clients take turns, and one that floods is refused alone", async () => {
  const queue = new HashQueue();
  const order: string[] = [];
  let running = 0;
  const run = (client: string): Promise<void> =>
    queue.run(client, async () => {
      expect(++running).toBe(1);
      await Promise.resolve();
      order.push(client);
      running--;
    });
  const outcomes = await Promise.allSettled([...Array.from({ length: 40 }, () => run("flood")), run("calm")]);
  expect(outcomes.filter(({ status }) => status === "rejected")).toHaveLength(7);
  expect(order.indexOf("calm")).toBe(2);
  await run("flood");
});

test("a flood of failed logins is counted, and hides neither denials nor changes", async () => {
  const lines: object[] = [];
  const clock = new SimulatedClock();
  const audit = new AuditLog({ info: (fields: object) => void lines.push(fields) } as unknown as Logger, clock);
  const origin = { address: "127.0.0.1", method: "GET", path: `/${"x".repeat(10_000)}` };
  for (let i = 0; i < 5000; i++) audit.refused("authentication_failed", origin);
  audit.refused("access_denied", origin);
  audit.changed("put_role", origin, superuser("admin", "reserved"), {});
  await clock.advance(10_000);
  audit.refused("authentication_failed", origin);
  expect(JSON.stringify(lines[0]).length).toBeLessThan(1000);
  expect(lines.slice(100)).toMatchObject([
    { "event.action": "access_denied" },
    { "event.action": "put_role" },
    { "event.action": "authentication_failed", suppressed: 4900 },
    { "event.action": "authentication_failed" },
  ]);
});

describe("the cluster state", () => {
  const metadata = "x".repeat(60_000);
  const withKeys = (state: ClusterState, count: number, now: number, fields: Partial<ApiKey>): ClusterState => {
    for (let i = 0; i < count; i++) {
      const key = { name: "k", secretHash: "", owner: "ann", realm: "native", roles: [], ownerRoles: [] } as const;
      const request = { id: `${now}-${i}`, key: { ...key, createdAt: now, metadata, ...fields }, isRationed: true };
      state = applyNewKey(state, request, { now });
    }
    return state;
  };

  test("lets no owner take all the room for keys, and gives a dead key's room away", () => {
    const full = withKeys(EMPTY_STATE, 17, 0, { expiresAt: 100 });
    expect(() => withKeys(full, 1, 1, {})).toThrow("at most [1000] API keys of user [ann], of [1mb] together");
    expect(rowsOf(withKeys(full, 1, 200, { owner: "bob" }), API_KEYS).size).toBe(18);
    expect(rowsOf(withKeys(full, 1, 200, {}), API_KEYS).size).toBe(1);
    expect(rowsOf(withKeys(full, 1, 8 * 86_400_000, { owner: "bob" }), API_KEYS).size).toBe(1);
  });

  test("bounds each user, and all of them together", () => {
    const add = (state: ClusterState, name: string, fullName: string): ClusterState =>
      applyUserChange(state, { name, kind: "put", user: { passwordHash: "", fullName }, hasSpareKey: true });
    expect(() => add(EMPTY_STATE, "a", metadata + metadata)).toThrow("at most [64kb] each");
    const names = Array.from({ length: 150 }, (_, i) => String(i));
    expect(() => names.reduce((state, name) => add(state, name, metadata), EMPTY_STATE)).toThrow("[8mb] together");
  });
});
