import { Connection, TARGET_NAMES, type ConnectionNames } from "../client/connection.js";
import { count } from "../client/count.js";
import { Progress } from "../client/progress.js";
import { UsageError } from "../usage-error.js";
import { Cluster } from "./cluster.js";
import { compareWithTarget, type Comparison } from "./conflicts.js";
import { labelOf, listOf, objectOf, without } from "./definitions.js";
import { takeInventory, type Inventory } from "./inventory.js";
import { Journal } from "./journal.js";
import { Migration } from "./migration.js";
import { checkSupport } from "./support.js";

export interface MigrateOptions {
  readonly from: string;
  readonly fromUser?: string;
  readonly fromCaFile?: string;
  readonly to: string;
  readonly user?: string;
  readonly caFile?: string;
  readonly index?: readonly string[];
  readonly state: string;
  readonly parallel: number;
  readonly live?: boolean;
  readonly dryRun?: boolean;
  readonly skipUnsupported?: boolean;
  readonly overwrite?: boolean;
  readonly keepExisting?: boolean;
}

/** The target's secrets are never sent to the source. */
const SOURCE_NAMES: ConnectionNames = {
  url: "--from",
  user: "--from-user",
  caFile: "--from-ca-file",
  password: "TRAWL_FROM_PASSWORD",
  apiKey: "TRAWL_FROM_API_KEY",
};
const OLDEST_ELASTICSEARCH = 7;

async function identify(cluster: Cluster): Promise<string> {
  const { cluster_uuid: uuid, version } = await cluster.json("GET", "/");
  const { number, distribution } = objectOf(version);
  if (typeof uuid !== "string" || typeof number !== "string") {
    throw new UsageError(`${cluster.connection.url} does not answer as Elasticsearch, OpenSearch or Trawl does`);
  }
  if (distribution !== "opensearch" && parseInt(number) < OLDEST_ELASTICSEARCH) {
    throw new UsageError(
      `${cluster.connection.url} is Elasticsearch ${number}; the oldest that can be migrated is 7.0`,
    );
  }
  return uuid;
}

/** OpenSearch's own kind of lifecycle policy. */
async function stateManagementFindings(source: Cluster): Promise<string[]> {
  const policies = listOf((await source.find("/_plugins/_ism/policies?size=1000"))?.policies);
  return policies.map((each) => `ISM policy [${objectOf(each)._id as string}]: write it again as a lifecycle policy`);
}

function leavingOut({ definitions, indices, streams }: Inventory, labels: ReadonlySet<string>): Inventory {
  const isLeft = ({ name, indices }: Inventory["streams"][number]): boolean =>
    labels.has(`data stream [${name}]`) || indices.some((index) => labels.has(`index [${index}]`));
  const ofLeftStreams = new Set(streams.filter(isLeft).flatMap((stream) => stream.indices));
  const trimmed = <Holder extends Inventory["indices" | "streams"][number]>(holder: Holder): Holder => ({
    ...holder,
    aliases: without(holder.aliases, (alias) => labels.has(`alias [${alias}]`)),
  });
  return {
    definitions: definitions.filter((definition) => !labels.has(labelOf(definition))),
    indices: indices.filter(({ name }) => !labels.has(`index [${name}]`) && !ofLeftStreams.has(name)).map(trimmed),
    streams: streams.filter((stream) => !isLeft(stream)).map(trimmed),
  };
}

function summary({ indices, streams, definitions }: Inventory): string {
  const indexCount = count(indices.length, "index", "indices");
  return `${indexCount}, ${count(streams.length, "data stream")} and ${count(definitions.length, "definition")}`;
}

/** Says what stands in the way, and returns the advice for whatever the options leave unsettled. */
function reportObstacles(
  findings: readonly string[],
  { conflicts, outdated }: Comparison,
  options: MigrateOptions,
  progress: Progress,
): string[] {
  const fate = options.overwrite ? "To be replaced" : options.keepExisting ? "Kept as it is" : "Already there";
  for (const finding of findings) progress.say(`Not supported: ${finding}`);
  for (const label of conflicts) {
    progress.say(
      `${fate} on the target: ${label}${outdated.has(label) ? ", which has changed on the source since it was migrated" : ""}`,
    );
  }
  return [
    ...(findings.length > 0 && !options.skipUnsupported
      ? ["Pass --skip-unsupported to go on without what is not supported."]
      : []),
    ...(conflicts.size > 0 && !options.overwrite && !options.keepExisting
      ? ["Pass --keep-existing or --overwrite for what is already there."]
      : []),
  ];
}

/** Returns whether all that was asked for is on the target and has been compared; for a dry run, whether it could start. */
export async function migrate(options: MigrateOptions): Promise<boolean> {
  const source = new Cluster(
    new Connection({ url: options.from, user: options.fromUser, caFile: options.fromCaFile }, SOURCE_NAMES),
  );
  const target = new Cluster(new Connection({ ...options, url: options.to }, { ...TARGET_NAMES, url: "--to" }));
  const [sourceId, targetId] = [await identify(source), await identify(target)];
  if (sourceId === targetId) throw new UsageError("--from and --to are the same cluster");
  const journal = new Journal(options.state, `${sourceId} ${targetId}`);
  const progress = new Progress(process.stderr);

  const patterns = options.index?.flatMap((each) => each.split(","));
  const found = await takeInventory(source, patterns, (note) => progress.say(note));
  console.log(`Found ${summary(found)}.`);
  const { supported, findings } = await checkSupport(target, found);
  if (!patterns) findings.push(...(await stateManagementFindings(source)));
  const comparison = await compareWithTarget(source, target, supported, journal);

  const remedies = reportObstacles(findings, comparison, options, progress);
  if (remedies.length > 0 || options.dryRun) {
    console.log(["Nothing was changed.", ...remedies].join(" "));
    return remedies.length === 0;
  }

  const inventory = options.overwrite ? supported : leavingOut(supported, comparison.conflicts);
  const parts = {
    source,
    target,
    journal,
    progress,
    inventory,
    comparison,
    shardsAtOnce: options.parallel,
    isLive: options.live ?? false,
  };
  const problems = await new Migration(parts).run().catch((error: unknown) => {
    progress.say("Stopped. The same command goes on from here.");
    throw error;
  });
  if (problems > 0)
    console.log(`Not complete: ${count(problems, "problem")}. The same command tries again what is left.`);
  else if (options.live)
    console.log("Copied what there is. Stop the writes to the source, and run this again without --live.");
  else
    console.log(
      `Migrated ${summary(inventory)}${findings.length > 0 ? `, without ${count(findings.length, "unsupported item")}` : ""}.`,
    );
  return problems === 0;
}
