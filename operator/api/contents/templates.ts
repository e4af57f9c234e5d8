import { z } from "zod";
import { contentKind, contentSpec, contentStatus, names } from "./content-kind.js";
import { indexDefinition } from "./search-index.js";

export const INDEX_TEMPLATE = contentKind({
  kind: "IndexTemplate",
  plural: "indextemplates",
  description: "A composable template, from which new indices or data streams take their definition.",
  spec: contentSpec({
    indexPatterns: names.min(1).describe("The names that it is for, with * as a wildcard."),
    priority: z.int().min(0).optional().describe("The highest that matches wins. The built-in logs-*-* has 100."),
    composedOf: names.optional().describe("Component templates, of which later ones win."),
    dataStream: z.boolean().default(false).describe("Whether a write to a matching name makes a data stream."),
    ...indexDefinition,
  }),
  status: contentStatus,
  columns: [{ name: "Patterns", type: "string", jsonPath: ".spec.indexPatterns" }],
});

export const COMPONENT_TEMPLATE = contentKind({
  kind: "ComponentTemplate",
  plural: "componenttemplates",
  description: "A part that index templates share.",
  spec: contentSpec(indexDefinition),
  status: contentStatus,
});
