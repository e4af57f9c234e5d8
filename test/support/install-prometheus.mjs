import { putOnPath } from "./install-programs.mjs";

export function putPrometheusOnPath() {
  // A pattern, because only some releases have promtool in a package of its own.
  putOnPath({ name: "prometheus", programs: ["prometheus", "promtool"], debian: ["^(prometheus|promtool)$"] });
}
