// Each thread loads the code anew, and a few bundles load in far less time and memory than a thousand modules.
import { build } from "rolldown";

const WORKERS = ["search", "write", "merge", "watch"].map((kind) => `node/cli/threads/${kind}-worker.ts`);

await build({
  input: ["node/cli/trawl.ts", ...WORKERS, "operator/cli/trawl-operator.ts"],
  platform: "node",
  external: (specifier) => !/^[./]/.test(specifier),
  output: { dir: "dist", cleanDir: true, comments: false },
});
