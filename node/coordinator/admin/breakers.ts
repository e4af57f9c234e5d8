import type { JsonObject } from "../../base/json.js";
import { ACCOUNTS, type Account, type MemoryLedger } from "../../base/memory-ledger.js";
import { formatBytes } from "../../base/units.js";

/** Elasticsearch's breakers, which dashboards look for, by the accounts that do their job. */
const BREAKERS: Readonly<Record<string, readonly Account[]>> = {
  inflight_requests: ["request_bodies", "queues", "replies"],
  request: ["aggregations", "reader_contexts"],
  fielddata: ["caches"],
};

/** The ledger, for `_nodes/stats`. As in Elasticsearch, `parent` goes by what the process really uses. */
export function breakers(memory: MemoryLedger): JsonObject {
  const sum = (accounts: readonly Account[], of: "usedBytes" | "refusals"): number =>
    accounts.reduce((total, account) => total + memory[of](account), 0);
  const figures = (limit: number, used: number, accounts: readonly Account[]): JsonObject => ({
    limit_size_in_bytes: limit,
    limit_size: formatBytes(limit),
    estimated_size_in_bytes: used,
    estimated_size: formatBytes(used),
    overhead: 1,
    tripped: sum(accounts, "refusals"),
  });
  const named = Object.entries(BREAKERS).map(
    ([name, accounts]) => [name, figures(memory.capacityBytes, sum(accounts, "usedBytes"), accounts)] as const,
  );
  const accounts = ACCOUNTS.map(
    (account) => [account, { used_in_bytes: memory.usedBytes(account), refusals: memory.refusals(account) }] as const,
  );
  const ledger = {
    memory_limit_in_bytes: memory.limitBytes,
    capacity_in_bytes: memory.capacityBytes,
    used_in_bytes: memory.usedBytes(),
    pressure: Math.round(1000 * memory.pressure()) / 1000,
    shedding: memory.isShedding,
    accounts: Object.fromEntries(accounts),
  };
  const parent = figures(memory.ceilingBytes, memory.residentBytes || memory.usedBytes(), ACCOUNTS);
  return { ...Object.fromEntries(named), parent: { ...parent, ledger } };
}
