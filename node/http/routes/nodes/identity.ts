import { trawlVersion } from "../../../coordinator/admin/trawl-version.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

/** The version whose API Trawl speaks. Old clients that refuse it can be told another with `compatibility.version`. */
export const ELASTICSEARCH_VERSION = "8.19.0";

/** Clients parse these, so each has the form they expect. There is no such build and no Lucene, so they are blank. */
const BLANK_BUILD = {
  build_type: "unknown",
  build_hash: "0".repeat(40),
  build_date: new Date(0).toISOString(),
  build_snapshot: false,
  lucene_version: "0.0.0",
  minimum_wire_compatibility_version: "0.0.0",
  minimum_index_compatibility_version: "0.0.0",
};

export function claimedVersion({ settings }: NodeServices): string {
  return String(settings["compatibility.version"] ?? ELASTICSEARCH_VERSION);
}

function root(_: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  return {
    json: {
      name: state.nodes.get(node.transport.localNodeId)?.name,
      cluster_name: state.clusterName,
      cluster_uuid: state.clusterUuid || "_na_",
      // Version 7 clients refuse any other flavor or tagline.
      version: { number: claimedVersion(node), build_flavor: "default", ...BLANK_BUILD },
      tagline: "You Know, for Search",
      trawl: { version: trawlVersion() },
    },
  };
}

function license(_: RestRequest, { cluster }: NodeServices): RestResponse {
  return { json: { license: { uid: cluster.state.clusterUuid, type: "basic", status: "active" } } };
}

export const identityRoutes: Route[] = [
  { methods: ["GET", "HEAD"], privilege: "cluster:monitor", paths: ["/"], handle: root },
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_license"],
    params: ["local", "accept_enterprise"],
    handle: license,
  },
];
