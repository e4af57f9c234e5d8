// Each folder imports only folders listed after it.
const NODE =
  "cli http lifecycle coordinator ingest shards security cluster repository transport search script engine mapping analysis kernels base";
const OPERATOR = "cli reconcile contents kube plan resources api";

function layers(root, order) {
  const names = order.split(" ");
  return names.slice(1).map((layer, above) => ({
    name: `${root}-layer-${layer}`,
    severity: "error",
    from: { path: `^${root}/${layer}/` },
    to: { path: `^${root}/(${names.slice(0, above + 1).join("|")})/` },
  }));
}

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    ...layers("node", NODE),
    ...layers("operator", OPERATOR),
    { name: "node-knows-no-operator", severity: "error", from: { path: "^node/" }, to: { path: "^operator/" } },
    {
      name: "operator-takes-only-the-admin-api",
      severity: "error",
      from: { path: "^operator/" },
      to: { path: "^node/", pathNot: "^node/http/admin-api.ts$" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
