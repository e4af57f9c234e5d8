import { z } from "zod";
import { contentKind, contentSpec, contentStatus, json } from "./content-kind.js";

/** As in the body of `PUT /{index}`. */
export const indexDefinition = {
  settings: json.optional().describe("Index settings, nested or dotted."),
  mappings: json.optional().describe("The mapping."),
  aliases: z.record(z.string(), json).optional().describe("Aliases by name."),
};

export const SEARCH_INDEX = contentKind({
  kind: "SearchIndex",
  plural: "searchindices",
  description: "An index. Settings, fields and aliases that the spec has never named are left alone.",
  spec: contentSpec({
    onDelete: z
      .enum(["Retain", "Delete"])
      .default("Retain")
      .describe("With Delete, deleting this resource deletes the index and its documents."),
    ...indexDefinition,
    allowReopen: z
      .boolean()
      .default(false)
      .describe("Lets a change to a static setting, such as an analyzer, restart the index's shards."),
  }),
  status: contentStatus.extend({
    settings: z.array(z.string()).optional().describe("The settings that are reset if they leave the spec."),
    aliases: z.array(z.string()).optional().describe("The aliases that are removed if they leave the spec."),
    policy: z.string().optional().describe("The lifecycle policy that the index follows."),
  }),
  columns: [{ name: "Policy", type: "string", jsonPath: ".status.policy" }],
});
