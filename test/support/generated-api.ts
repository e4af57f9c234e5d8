/** The files that are made from the schemas in operator/api. */
import { format } from "prettier";
import { stringify } from "yaml";
import { customResourceDefinition } from "../../operator/api/crd.js";
import { referencePage } from "../../operator/api/reference.js";
import { SEARCH_CLUSTER } from "../../operator/api/search-cluster.js";

const PAGES = [[SEARCH_CLUSTER, "docs/search-cluster.md"]] as const;

/** Their contents, by path. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const [resource, page] of PAGES) {
    // Kubernetes reads YAML 1.1, where a bare True or y is a boolean.
    const options = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;
    const yaml = stringify(customResourceDefinition(resource), options);
    files.set(`charts/trawl/crds/${resource.plural}.yaml`, `# Written by npm run generate:api.\n${yaml}`);
    files.set(page, await format(referencePage(resource), { parser: "markdown", printWidth: 120 }));
  }
  return files;
}
