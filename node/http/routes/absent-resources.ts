import { TrawlError } from "../../base/errors.js";
import { MASTER_PARAMS } from "../indices-options.js";
import type { Route } from "../route.js";

/** Trawl has no lifecycle policies. Shippers probe for them, and take anything but a 404 for a fault. */
export const absentResourceRoutes: Route[] = [
  {
    methods: ["GET", "HEAD"],
    privilege: "cluster:read_ilm",
    paths: ["/_ilm/policy", "/_ilm/policy/{name}"],
    params: MASTER_PARAMS,
    handle({ params }) {
      const name = params.string("name");
      if (name === undefined) return { json: {} };
      throw new TrawlError(404, "resource_not_found_exception", `Lifecycle policy not found: ${name}`);
    },
  },
];
