import { LIFECYCLE_POLICY } from "../api/contents/lifecycle-policy.js";
import { contentModule, type JsonObject } from "./content-module.js";
import { putIfDifferent } from "./differences.js";

export const lifecyclePolicies = contentModule({
  kind: LIFECYCLE_POLICY,
  async observe({ name }, { read }) {
    const reply = await read<Record<string, { policy: JsonObject }>>(`/_ilm/policy/${name}`);
    return reply && { policy: reply[name].policy };
  },
  plan({ name, resource: { spec } }, live) {
    const phases = Object.entries(spec.phases).map(
      ([phase, { min_age = "0ms", actions = {} } = {}]) => [phase, { min_age, actions }] as const,
    );
    const body = { policy: { phases: Object.fromEntries(phases) } };
    return { changes: putIfDifferent("the policy", `/_ilm/policy/${name}`, live, body) };
  },
  removals: ({ name }) => [`/_ilm/policy/${name}`],
  mayStayInUse: true,
});
