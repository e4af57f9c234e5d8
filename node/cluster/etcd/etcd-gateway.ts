/** etcd's JSON gateway. Bytes travel as base64 and 64-bit integers as strings; a field that is zero, false or empty is absent. */
import { TrawlError } from "../../base/errors.js";
import { ETCD_REQUESTS } from "../../base/timings.js";
import { EtcdConnection, type EtcdOptions } from "./etcd-connection.js";
import type { EtcdMember, EtcdMembers } from "./etcd-members.js";
import type { Condition, Entry, KeyValueStore, Outcome, Page, RangeRequest, Write } from "./key-value-store.js";

interface Answer {
  readonly header: { readonly revision: string; readonly cluster_id: string };
}

interface RangeAnswer extends Answer {
  readonly kvs?: readonly { key: string; value?: string; mod_revision: string; lease?: string }[];
  readonly more?: boolean;
}

interface MemberAnswer {
  readonly ID: string;
  readonly name?: string;
  readonly peerURLs?: readonly string[];
  readonly clientURLs?: readonly string[];
  readonly isLearner?: boolean;
}

/** The longest that a renewal can take and still be followed by another before the lease ends. */
const RENEW_MILLIS = 2000;
const REQUEST_MILLIS = 2000;
const LONG_REQUEST_MILLIS = 5000;

export class EtcdGateway implements KeyValueStore, EtcdMembers {
  readonly #options: EtcdOptions;
  readonly #connection: EtcdConnection;
  #lastGrant: { readonly lease: string; readonly storeId: string } | undefined;

  constructor(options: EtcdOptions) {
    this.#options = options;
    this.#connection = new EtcdConnection(options);
  }

  async get(key: string): Promise<Entry | undefined> {
    return toPage(await this.#connection.post("kv/range", { key: base64(key) }, REQUEST_MILLIS)).entries.at(0);
  }

  async range({ prefix, after, limit, revision }: RangeRequest): Promise<Page> {
    // The last byte of UTF-8 is never 255.
    const end = Buffer.from(prefix);
    end[end.length - 1]++;
    const request = {
      key: base64(after === undefined ? prefix : `${after}\0`),
      range_end: base64(end),
      limit,
      revision,
    };
    return toPage(await this.#connection.post("kv/range", request, LONG_REQUEST_MILLIS));
  }

  async transact(conditions: readonly Condition[], writes: readonly Write[]): Promise<Outcome> {
    const compare = conditions.map(({ key, modRevision }) => ({
      key: base64(key),
      target: "MOD",
      result: "EQUAL",
      mod_revision: modRevision,
    }));
    const operations = writes.map(({ key, value, lease }) =>
      value
        ? { request_put: { key: base64(key), value: base64(value), lease } }
        : { request_delete_range: { key: base64(key) } },
    );
    // A member answers a transaction without operations by itself, perhaps from old data. A read makes it ask a quorum.
    const success = operations.length > 0 ? operations : [{ request_range: { key: base64("\0"), count_only: true } }];
    const { succeeded = false, header } = await ETCD_REQUESTS.measure("commit", () =>
      this.#connection.post<Answer & { succeeded?: boolean }>("kv/txn", { compare, success }, REQUEST_MILLIS),
    );
    return { succeeded, revision: Number(header.revision), storeId: header.cluster_id };
  }

  async grantLease(ttlSeconds: number): Promise<string> {
    const { ID, header } = await this.#connection.post<Answer & { ID: string }>(
      "lease/grant",
      { TTL: ttlSeconds },
      REQUEST_MILLIS,
    );
    this.#lastGrant = { lease: ID, storeId: header.cluster_id };
    return ID;
  }

  async renewLease(lease: string): Promise<boolean> {
    const answer = await ETCD_REQUESTS.measure("renew_lease", () =>
      this.#connection.postHedged<{ result: Answer & { TTL?: string } }>(
        "lease/keepalive",
        { ID: lease },
        RENEW_MILLIS,
      ),
    );
    // A backup holds leases too. Its master must not stay in office, unaware that the state was rewound.
    if (this.#lastGrant?.lease === lease && this.#lastGrant.storeId !== answer.result.header.cluster_id) return false;
    return Number(answer.result.TTL ?? 0) > 0;
  }

  async revokeLease(lease: string): Promise<void> {
    try {
      await this.#connection.post("lease/revoke", { ID: lease }, REQUEST_MILLIS);
    } catch (error) {
      if (!TrawlError.from(error).message.includes("lease not found")) throw error;
    }
  }

  async listMembers(): Promise<EtcdMember[]> {
    const { members } = await this.#connection.post<{ members: MemberAnswer[] }>(
      "cluster/member/list",
      {},
      REQUEST_MILLIS,
    );
    return members.map(toMember);
  }

  async isServing({ clientUrls }: EtcdMember): Promise<boolean> {
    const member = new EtcdGateway({ ...this.#options, endpoints: clientUrls });
    try {
      await member.get("\0");
      return true;
    } catch {
      return false;
    } finally {
      member.close();
    }
  }

  async addLearner(peerUrl: string): Promise<EtcdMember> {
    const request = { peerURLs: [peerUrl], isLearner: true };
    const answer = await this.#connection.post<{ member: MemberAnswer }>(
      "cluster/member/add",
      request,
      LONG_REQUEST_MILLIS,
    );
    return toMember(answer.member);
  }

  async promoteMember(id: string): Promise<void> {
    await this.#connection.post("cluster/member/promote", { ID: BigInt(`0x${id}`).toString() }, LONG_REQUEST_MILLIS);
  }

  async removeMember(id: string): Promise<void> {
    await this.#connection.post("cluster/member/remove", { ID: BigInt(`0x${id}`).toString() }, LONG_REQUEST_MILLIS);
  }

  close(): void {
    this.#connection.close();
  }
}

function base64(value: string | Uint8Array): string {
  return Buffer.from(value).toString("base64");
}

function toPage({ kvs = [], more = false, header }: RangeAnswer): Page {
  const entries = kvs.map(({ key, value = "", mod_revision, lease }) => ({
    key: Buffer.from(key, "base64").toString(),
    value: Buffer.from(value, "base64"),
    modRevision: Number(mod_revision),
    lease,
  }));
  return { entries, more, revision: Number(header.revision), storeId: header.cluster_id };
}

function toMember({ ID, name = "", peerURLs = [], clientURLs = [], isLearner = false }: MemberAnswer): EtcdMember {
  return { id: BigInt(ID).toString(16), name, peerUrls: peerURLs, clientUrls: clientURLs, isLearner };
}
