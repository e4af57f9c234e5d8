/** The files that are made from the schemas in operator/api and from the node's tables. */
import { format } from "prettier";
import { stringify } from "yaml";
import { customResourceDefinition } from "../../operator/api/crd.js";
import { contentsPage, referencePage } from "../../operator/api/reference.js";
import { SEARCH_CLUSTER } from "../../operator/api/search-cluster.js";
import { CONTENT_MODULES } from "../../operator/contents/modules.js";
import { supportedPage } from "./supported-page.js";

const CONTENTS = CONTENT_MODULES.map(({ kind }) => kind);
const PAGES = {
  "docs/search-cluster.md": referencePage(SEARCH_CLUSTER),
  "docs/resources.md": contentsPage(CONTENTS),
  "docs/supported.md": supportedPage(),
};

/** Their contents, by path. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const resource of [SEARCH_CLUSTER, ...CONTENTS]) {
    // Kubernetes reads YAML 1.1, where a bare True or y is a boolean.
    const options = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;
    const yaml = stringify(customResourceDefinition(resource), options);
    files.set(`charts/trawl/crds/${resource.plural}.yaml`, `# Written by npm run generate:api.\n${yaml}`);
  }
  for (const [path, page] of Object.entries(PAGES)) {
    files.set(path, await format(page, { parser: "markdown", printWidth: 120 }));
  }
  return files;
}
