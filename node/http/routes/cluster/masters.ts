import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { manageMembers, type MemberRequest } from "../../../cluster/etcd/member-admin.js";
import { queryMaster } from "../../../cluster/master-actions.js";
import type { Masters } from "../../admin-api.js";
import type { Method, RestRequest, Route } from "../../route.js";

function route(method: Method, path: string, read: (request: RestRequest) => MemberRequest): Route {
  return {
    methods: [method],
    privilege: method === "GET" ? "cluster:monitor" : "cluster:manage",
    paths: [path],
    params: ["master_timeout"],
    async handle(request, node) {
      const members = await queryMaster(node, manageMembers, read(request), request.params.duration("master_timeout"));
      const { nodes, masterNodeId = "" } = node.cluster.state;
      const rows = members.map(({ id, name, peerUrls, clientUrls, isLearner, isServing }) => ({
        id,
        name,
        peer_urls: peerUrls,
        client_urls: clientUrls,
        learner: isLearner,
        started: clientUrls.length > 0,
        serving: isServing,
      }));
      return { json: { elected_master: nodes.get(masterNodeId)?.name ?? "", members: rows } satisfies Masters };
    },
  };
}

function readAddition(request: RestRequest): MemberRequest {
  const fields = new JsonFields(request.json(), "add_master");
  const peerUrl = fields.string("peer_url") ?? fields.missing("peer_url");
  fields.finish();
  const url = URL.canParse(peerUrl) ? new URL(peerUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.port === "" || url.origin !== peerUrl) {
    throw illegalArgument(`[peer_url] must be like https://host:2380, but was [${peerUrl}]`);
  }
  return { kind: "add", peerUrl };
}

function aboutMember(kind: "promote" | "remove"): (request: RestRequest) => MemberRequest {
  return ({ params }) => ({ kind, member: params.string("member") ?? "" });
}

export const masterRoutes: Route[] = [
  route("GET", "/_cluster/masters", () => ({ kind: "list" })),
  route("POST", "/_cluster/masters", readAddition),
  route("POST", "/_cluster/masters/{member}/_promote", aboutMember("promote")),
  route("DELETE", "/_cluster/masters/{member}", aboutMember("remove")),
];
