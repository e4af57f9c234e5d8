/** The fields of a SearchCluster that are about snapshots, and about files that its nodes need. */
import { z } from "zod";
import { plainName } from "./contents/content-kind.js";
import {
  clientName,
  LOCATION_RULES,
  s3Location,
  scheduling,
  SCHEDULING_RULES,
} from "./contents/snapshot-repository.js";
import { restoreSource } from "./contents/snapshot-restore.js";
import { rules } from "./resource-kind.js";
import { objectName } from "./tier.js";

const credentials = z.object({
  credentialsSecret: objectName
    .optional()
    .describe("A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. New keys in it need no restart."),
  webIdentity: z
    .object({
      roleArn: z.string().max(2048).describe("The role to assume."),
      audience: z.string().max(253).default("sts.amazonaws.com").describe("Of the token."),
      stsEndpoint: z.string().max(512).optional().describe("Needed with a server other than Amazon's."),
    })
    .optional()
    .describe("Logs in with a token of the pods' service account."),
});

export type S3Credentials = z.output<typeof credentials>;

const ONE_SOURCE = {
  rule: "!(has(self.credentialsSecret) && has(self.webIdentity))",
  message: "takes credentialsSecret or webIdentity, not both",
};

const REPOSITORY = "snapshots";

export const snapshotFields = {
  snapshots: z
    .object({
      name: plainName
        .default(REPOSITORY)
        .describe("The repository's name, by which a lifecycle policy archives to it."),
      s3: s3Location
        .extend(credentials.shape)
        .meta(rules(...LOCATION_RULES["x-kubernetes-validations"], ONE_SOURCE))
        .describe("The bucket. Its credentials become the client named default."),
      ...scheduling,
    })
    .meta(rules(...SCHEDULING_RULES))
    .optional()
    .describe("A repository with its schedule, kept as the SnapshotRepository NAME-snapshots."),
  startFrom: z
    .object({
      ...restoreSource,
      repository: restoreSource.repository.default(REPOSITORY).describe("The repository's name in the cluster."),
      includeGlobalState: z.boolean().default(true).describe("Whether settings, templates and policies come too."),
    })
    .optional()
    .describe("A snapshot that a new cluster restores before it serves clients. One that exists ignores it."),
  s3Clients: z
    .record(clientName, credentials.meta(rules(ONE_SOURCE)))
    .meta({
      maxProperties: 8,
      ...rules({
        rule: "self.all(key, key.matches('^[a-z][a-z0-9]{0,31}$'))",
        message: "a client's name has up to 32 small letters and digits",
      }),
    })
    .optional()
    .describe("Credentials by name, for SnapshotRepositories. Each has credentialsSecret or webIdentity, as above."),
  serviceAccountName: objectName.optional().describe("Of masters and data nodes, for a web identity."),
};

export const wordLists = z
  .object({
    configMap: objectName.describe("Each key is a file, and ends in .txt unless it is under analysis."),
    directory: z.enum(["analysis"]).optional().describe("Puts the files below this, for paths such as analysis/a.txt."),
  })
  .optional()
  .describe("The files that analyzers name in synonyms_path and the like, mounted at path.conf on every node.");
