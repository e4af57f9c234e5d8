import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { eventually } from "./eventually.js";
import { ok, type Requester } from "./secured-node.js";
import type { Reply } from "./start-node.js";

export interface Link {
  readonly port: number;
  /** Of the server behind it, on loopback. */
  target: number;
  /** Breaks every connection, and each new one, until `heal`. */
  cut(): void;
  heal(): void;
  close(): void;
}

/** A TCP proxy between two clusters. */
export async function startLink(target: number): Promise<Link> {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(link.target, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => undefined).on("close", () => sockets.delete(from) && to.destroy());
      from.pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const link: Link = {
    port: (server.address() as AddressInfo).port,
    target,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    heal: () => void (isCut = false),
    close() {
      link.cut();
      server.close();
    },
  };
  return link;
}

/** In the order of their ids. */
export async function documentsOf(ask: Requester, index: string, preference = "any"): Promise<object[]> {
  await ok(ask("POST", `/${index}/_refresh`));
  const search = { size: 10_000, version: true, seq_no_primary_term: true };
  const path = `/${index}/_search?allow_partial_search_results=false&preference=${preference}`;
  const { hits } = (await ok(ask("POST", path, search))).hits;
  return (hits as Reply["body"][])
    .map(({ _id, _routing, _source, _version, _seq_no }) => ({ _id, _routing, _source, _version, _seq_no }))
    .sort((a, b) => (a._id < b._id ? -1 : 1));
}

/** Waits until the follower has exactly the leader's documents, and returns them. */
export function expectIdentical(
  leader: Requester,
  follower: Requester,
  index: string,
  copy = index,
): Promise<object[]> {
  return eventually(async () => {
    const documents = await documentsOf(leader, index);
    expect(await documentsOf(follower, copy)).toEqual(documents);
    return documents;
  }, 50);
}

/** A bulk of writes, updates and deletes over a few hundred ids, the same for the same round. */
export function mixedBulk(round: number, size = 60): object[] {
  return Array.from({ length: size }, (_, i): object[] => {
    const n = (round * 37 + i * 11) % 300;
    const address = { _id: `doc-${n}`, routing: n % 4 === 0 ? `owner-${n % 7}` : undefined };
    const kind = (round + i) % 5;
    if (kind === 0) return [{ delete: address }];
    if (kind === 1) return [{ update: address }, { doc: { updated: round }, doc_as_upsert: true }];
    return [{ index: address }, { n, round, text: `round ${round}`, [`field_${round % 8}`]: i }];
  }).flat();
}
