import { z } from "zod";
import { conditions } from "./resource-kind.js";

export const searchClusterStatus = z
  .object({
    observedGeneration: z.int().describe("The generation of the spec that this status is about."),
    phase: z.string().describe("What the operator is doing, in one word."),
    health: z.enum(["green", "yellow", "red", "unknown"]).describe("As the elected master reports it."),
    nodes: z.string().describe("Ready pods and wanted pods, such as 7/8."),
    version: z.string().describe("The image tag that the pods run."),
    clusterId: z.string().describe("The cluster's UUID."),
    master: z.string().describe("The elected master."),
    warnings: z.array(z.string()).describe("What works today but will hurt, such as too many shards."),
    conditions: conditions.describe("Ready, Progressing, Degraded and QuorumAvailable."),
  })
  .partial();
