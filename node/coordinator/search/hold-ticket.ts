/**
 * Binds a scroll or a point in time to its owner and its indices. Its id holds a ticket, `random,index,index...`, and
 * shards know the hold by a digest of the ticket and the owner. So another caller, or an altered ticket, finds nothing.
 */
import { createHash } from "node:crypto";
import type { NodeServices } from "../node-services.js";
import type { Target } from "./targets.js";

export function newTicket({ newId, caller }: NodeServices, targets: readonly Target[]): string {
  if (!caller) return newId();
  const names = caller.allowsIndex("read", "*") ? ["*"] : new Set(targets.map(({ indexName }) => indexName));
  return [newId(), ...names].join(",");
}

export function holdIdOf({ caller }: NodeServices, ticket: string): string {
  if (!caller) return ticket;
  const { realm, username, apiKey } = caller.principal;
  const owned = JSON.stringify([realm, username, apiKey?.id, ticket]);
  return createHash("sha256").update(owned).digest("base64url");
}

/** The hold's id, if the caller may still read its indices, by their names or through an alias. */
export function redeemTicket(node: NodeServices, ticket: string): string {
  const { caller, cluster } = node;
  for (const name of caller?.isRestricted ? ticket.split(",").slice(1) : []) {
    const aliases = cluster.state.indices.get(name)?.aliases.keys() ?? [];
    if (![...aliases].some((alias) => caller?.allowsIndex("read", alias))) caller?.requireIndex("read", name);
  }
  return holdIdOf(node, ticket);
}
