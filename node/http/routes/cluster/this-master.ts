/** Routes of the admin port alone. They are about the master that answers, and need no elected one. */
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { RestRequest, Route } from "../../route.js";

export type EtcdOrder =
  | { readonly kind: "restart" }
  | { readonly kind: "snapshot" }
  | { readonly kind: "restore"; readonly id: string; readonly snapshot?: string }
  | { readonly kind: "reset"; readonly id: string };

export type EtcdOutcome = { readonly snapshot?: string };

export interface ThisMaster {
  permitFounding(nodeId: string): void;
  orderEtcd(order: EtcdOrder): Promise<EtcdOutcome>;
}

const MAX_ID_LENGTH = 256;

function readBody<Value>(request: RestRequest, name: string, read: (fields: JsonFields) => Value): Value {
  const fields = new JsonFields(request.json() ?? {}, name);
  const value = read(fields);
  fields.finish();
  return value;
}

function readId(fields: JsonFields): string {
  const id = fields.string("id") ?? fields.missing("id");
  if (id === "" || id.length > MAX_ID_LENGTH) throw illegalArgument(`[id] must have 1 to ${MAX_ID_LENGTH} characters`);
  return id;
}

const ORDERS: Record<EtcdOrder["kind"], (fields: JsonFields) => EtcdOrder> = {
  restart: () => ({ kind: "restart" }),
  snapshot: () => ({ kind: "snapshot" }),
  restore: (fields) => ({ kind: "restore", id: readId(fields), snapshot: fields.string("snapshot") }),
  reset: (fields) => ({ kind: "reset", id: readId(fields) }),
};

export function thisMasterRoutes(master: ThisMaster): Route[] {
  const post = (path: string, act: (request: RestRequest) => EtcdOutcome | Promise<EtcdOutcome>): Route => ({
    methods: ["POST"],
    paths: [path],
    privilege: "cluster:manage",
    handle: async (request) => ({ json: { acknowledged: true, ...(await act(request)) } }),
  });
  return [
    post("/_node/_found", (request) => {
      master.permitFounding(readBody(request, "found", (body) => body.string("node_id") ?? body.missing("node_id")));
      return {};
    }),
    ...Object.entries(ORDERS).map(([kind, read]) =>
      post(`/_node/etcd/_${kind}`, (request) => master.orderEtcd(readBody(request, kind, read))),
    ),
  ];
}
