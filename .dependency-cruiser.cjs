// Each folder of node/ imports only folders listed after it.
const LAYERS = "cli http coordinator shards cluster transport search engine mapping analysis kernels base".split(" ");

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    ...LAYERS.slice(1).map((layer, above) => ({
      name: `layer-${layer}`,
      severity: "error",
      from: { path: `^node/${layer}/` },
      to: { path: `^node/(${LAYERS.slice(0, above + 1).join("|")})/` },
    })),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
