import { z } from "zod";
import { objectName } from "../tier.js";
import { contentKind, contentSpec, contentStatus, names } from "./content-kind.js";

export const SEARCH_USER = contentKind({
  kind: "SearchUser",
  plural: "searchusers",
  description: "A user, and a Secret with all that a client needs to log in.",
  spec: contentSpec({
    roles: names.optional().describe("Roles that exist in the cluster, such as viewer."),
    privileges: z
      .object({
        cluster: names.optional().describe("Cluster privileges, such as monitor."),
        indices: z
          .array(z.object({ names: names.min(1), privileges: names.min(1) }))
          .max(64)
          .optional()
          .describe("Each with names and privileges."),
      })
      .optional()
      .describe("A role of the user's own, named user:NAME."),
    enabled: z.boolean().default(true).describe("Whether the user may log in."),
    secretName: objectName
      .optional()
      .describe("The Secret to write username, password, url and ca.crt to, if not RESOURCE-credentials."),
    passwordSecret: objectName
      .optional()
      .describe("A Secret of yours with the key password. Without it a password is generated."),
  }),
  status: contentStatus.extend({ secret: z.string().optional().describe("The Secret that has been written.") }),
  columns: [{ name: "Secret", type: "string", jsonPath: ".status.secret" }],
});
