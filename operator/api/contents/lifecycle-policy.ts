import { z } from "zod";
import { contentKind, contentSpec, contentStatus, json } from "./content-kind.js";

const phase = z
  .object({
    min_age: z.string().optional(),
    actions: z.record(z.string(), json).optional(),
  })
  .optional();

export const LIFECYCLE_POLICY = contentKind({
  kind: "LifecyclePolicy",
  plural: "lifecyclepolicies",
  description: "What happens to an index as it ages.",
  spec: contentSpec({
    phases: z
      .object({ hot: phase, warm: phase, cold: phase, frozen: phase, delete: phase })
      .describe("hot, warm, cold, frozen and delete, each with min_age and actions as _ilm takes them."),
  }),
  status: contentStatus,
  columns: [{ name: "Deletes", type: "string", jsonPath: ".spec.phases.delete.min_age" }],
});
