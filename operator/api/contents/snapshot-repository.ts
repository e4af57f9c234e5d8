import { z } from "zod";
import { DURATION } from "../quantity.js";
import { rules } from "../resource-kind.js";
import { contentKind, contentSpec, contentStatus, json, names } from "./content-kind.js";

export const clientName = z
  .string()
  .max(32)
  .regex(/^[a-z][a-z0-9]*$/);

export const s3Location = z.object({
  bucket: z.string().min(1).max(255).describe("It must exist."),
  basePath: z.string().max(512).optional().describe("A prefix in the bucket."),
  endpoint: z.string().max(512).optional().describe("A host or a URL, for a server other than Amazon's."),
  region: z.string().max(64).optional().describe("The bucket's region."),
});

export const LOCATION_RULES = rules({
  rule: "has(self.endpoint) || has(self.region)",
  message: "needs an endpoint or a region",
});

const count = z.int().min(1).max(100_000);

/** A SearchCluster's `snapshots` has these too. */
export const scheduling = {
  readOnly: z.boolean().default(false).describe("For reading another cluster's snapshots. Nothing is written."),
  schedule: z
    .string()
    .max(128)
    .optional()
    .describe(
      "When to take a snapshot, in UTC: five fields as in a CronJob, six as in _slm, or an interval such as 6h.",
    ),
  keep: count.optional().describe("The most scheduled snapshots to keep."),
  expireAfter: z.string().max(6).regex(DURATION).optional().describe("The age at which one is deleted, such as 30d."),
  keepAtLeast: count.default(1).describe("How many stay although they have expired."),
};

export const SCHEDULING_RULES = [
  { rule: "!(self.readOnly && has(self.schedule))", message: "a schedule cannot write to what is readOnly" },
  { rule: "!has(self.keep) || self.keepAtLeast <= self.keep", message: "keepAtLeast must not be more than keep" },
];

export const SNAPSHOT_REPOSITORY = contentKind({
  kind: "SnapshotRepository",
  plural: "snapshotrepositories",
  description: "A place for snapshots and the archive, with its schedule. Deleting it never deletes a snapshot.",
  spec: contentSpec({
    s3: s3Location
      .extend({ client: clientName.default("default").describe("Whose credentials, of the cluster's s3Clients.") })
      .meta(LOCATION_RULES)
      .optional()
      .describe("A bucket."),
    fs: z
      .object({ location: z.string().min(1).max(512).describe("A directory inside the nodes' path.repo.") })
      .optional()
      .describe("A directory that all masters and data nodes have mounted."),
    settings: json.optional().describe("More settings of the repository, such as max_snapshot_bytes_per_sec."),
    ...scheduling,
    indices: names.optional().describe("What a scheduled snapshot holds, if not everything."),
  }).meta(rules({ rule: "has(self.s3) != has(self.fs)", message: "needs one of s3 and fs" }, ...SCHEDULING_RULES)),
  status: contentStatus.extend({
    hasSchedule: z.boolean().optional().describe("Whether there is a schedule to remove if it leaves the spec."),
    lastSnapshot: z.string().optional().describe("The name of the last scheduled snapshot that succeeded."),
    lastSnapshotTime: z.string().meta({ format: "date-time" }).optional().describe("When it ended."),
  }),
  columns: [
    { name: "Schedule", type: "string", jsonPath: ".spec.schedule" },
    { name: "Last snapshot", type: "date", jsonPath: ".status.lastSnapshotTime" },
  ],
});
