#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, InvalidArgumentError, Option } from "commander";
import type { ServeOptions } from "./settings/load-settings.js";
import type { LoadOptions } from "./load/load.js";
import type { LocalClusterOptions } from "./local-cluster/layout.js";
import type { MigrateOptions } from "./migrate/migrate.js";
import type { ReplayOptions } from "./replay/replay.js";
import { UsageError } from "./usage-error.js";

const { version, description } = createRequire(import.meta.url)("#package.json") as Record<string, string>;
const program = new Command("trawl").description(description).version(version).showHelpAfterError("(see --help)");
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function delimiter(value: string): string {
  if (value === "tab" || value === "\\t") return "\t";
  if (value.length !== 1 || '"\r\n'.includes(value)) throw new InvalidArgumentError('Give one character, or "tab".');
  return value;
}

function lineNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Lines are numbered from 1.");
  return Number(value);
}

function between(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

// Each command imports its code when it runs, so that none pays for another's.
program
  .command("serve")
  .description("run a node on this machine")
  .option("--data <dir>", "where indices are kept; several disks as a,b (default: ./data)")
  .option("--port <number>", "the HTTP port; 0 picks a free one (default: 9200)")
  .option("--config <file>", "a YAML file of settings")
  .option("-E, --setting <name=value>", "a setting, which wins over the file; may be repeated", collect)
  .addHelpText(
    "after",
    `
Common settings (docs/commands.md has them all):
  cluster.name, node.name, node.attr.NAME, http.max_content_length, logger.level,
  action.auto_create_index, action.destructive_requires_name, compatibility.version,
  node.roles, discovery.seed_hosts, transport.port, etcd.endpoints, network.host

Examples:
  trawl serve
  trawl serve --data /var/lib/trawl --port 9201 -E cluster.name=staging`,
  )
  .action(async (options: ServeOptions) => {
    await (await import("./serve/serve.js")).serve(options);
    process.exit();
  });

program
  .command("cluster")
  .description("run a cluster of several processes on this machine (needs etcd on PATH)")
  .requiredOption("--dir <dir>", "where each node keeps its settings, log and data")
  .requiredOption("--port <number>", "the first coordinator's HTTP port; the next 99 are used too", between(1, 65_436))
  .option("--masters <count>", "masters, each with a member of etcd (default: 3)", between(1, 9))
  .option("--hot <count>", "data nodes for new indices (default: 2)", between(1, 30))
  .option("--warm <count>", "data nodes for older indices (default: 1)", between(0, 20))
  .option("--coordinators <count>", "nodes that serve HTTP (default: 1)", between(1, 10))
  .option("-E, --setting <name=value>", "a setting for every node; may be repeated", collect)
  .addHelpText(
    "after",
    `
On a directory that has been used before, the counts and settings default to those of the last run.
A node that ends is not restarted. To restart one: trawl serve --config DIR/NAME/config.yml

Examples:
  trawl cluster --dir /var/tmp/demo --port 9200
  trawl cluster --dir small --port 9400 --masters 1 --warm 0 -E logger.level=debug`,
  )
  .action(async (options: LocalClusterOptions) => {
    await (await import("./local-cluster/run-cluster.js")).runCluster(options);
    process.exit();
  });

program
  .command("etcd")
  .description("run a master's member of etcd, which founds, joins or waits (needs etcd on PATH)")
  .option("--data <dir>", "the master's data directory (default: ./data)")
  .option("--config <file>", "the master's YAML file of settings")
  .option("-E, --setting <name=value>", "a setting, which wins over the file; may be repeated", collect)
  .action(async (options: ServeOptions) => {
    process.exit(await (await import("./etcd/run-etcd.js")).runEtcd(options));
  });

program
  .command("check")
  .description("verify the data of a node that is not running, without changing it")
  .argument("<dir...>", "the directories of the node's path.data")
  .addHelpText(
    "after",
    `
Exit status: 0 if everything is intact, 1 if something is damaged or missing, 2 if the check could not be made.

Examples:
  trawl check data
  trawl check /mnt/a/trawl /mnt/b/trawl`,
  )
  .action(async (directories: string[]) => {
    process.exitCode = await (await import("./data/check-data.js")).checkData(directories);
  });

program
  .command("load")
  .description("load NDJSON, JSON array or CSV files into an index")
  .argument("<file...>", "UTF-8 files")
  .requiredOption("--index <name>", "the index, which is created if need be")
  .option("--url <url>", "the node to send to", "http://127.0.0.1:9200")
  .option("--user <name>", "log in as this user, with the password in TRAWL_PASSWORD (or set TRAWL_API_KEY instead)")
  .option("--ca-file <path>", "for https: trust the certificate authorities in this PEM file")
  .option("--id <field>", "take each document's id from this field, so that loading again replaces it")
  .addOption(
    new Option("--format <format>", "(default: by the file's name and start)").choices(["ndjson", "json", "csv"]),
  )
  .option(
    "--delimiter <character>",
    'CSV: what separates cells; "tab" for a tab (default: found from the file)',
    delimiter,
  )
  .option("--header-line <number>", "CSV: the line that names the columns (default: found from the file)", lineNumber)
  .addOption(
    new Option("--decimal <mark>", "CSV: the decimal mark, if a column leaves it open").choices(["point", "comma"]),
  )
  .addOption(
    new Option("--date-order <order>", "CSV: how to read 01/02/2024, if a column leaves it open").choices([
      "dmy",
      "mdy",
    ]),
  )
  .option("--text <column>", "CSV: keep this column as text even if it looks like numbers; may be repeated", collect)
  .addHelpText(
    "after",
    `
Rejected rows are reported as FILE:LINE, and the others are loaded.
Exit status: 0 if every row was loaded, 1 if not.

Examples:
  trawl load examples/catches.csv --index catches
  trawl load day-*.ndjson --index logs --id request_id --url http://127.0.0.1:9201`,
  )
  .action(async (files: string[], options: LoadOptions) => {
    if (!(await (await import("./load/load.js")).load(files, options))) process.exitCode = 1;
  });

program
  .command("migrate")
  .description("copy indices, templates and pipelines from Elasticsearch, OpenSearch or Trawl")
  .requiredOption("--from <url>", "the source, which is only read and refreshed")
  .requiredOption("--to <url>", "a node of the target")
  .option("--index <pattern>", "only these indices and data streams, and what they use; may be repeated", collect)
  .option("--dry-run", "only report what is not supported or already there")
  .option("--live", "the source still takes writes: copy what there is, and leave the rest to a later run")
  .option("--skip-unsupported", "go on without what the target does not support")
  .option("--keep-existing", "go on without what the target already has under the same name")
  .addOption(
    new Option("--overwrite", "delete and replace what the target has under the same name").conflicts("keepExisting"),
  )
  .option("--state <file>", "where progress is kept, for the next run", "trawl-migrate.json")
  .option("--parallel <shards>", "how many shards to copy at once", between(1, 32), 4)
  .option(
    "--from-user <name>",
    "the source's user, with the password in TRAWL_FROM_PASSWORD (or set TRAWL_FROM_API_KEY)",
  )
  .option("--from-ca-file <path>", "for an https source: trust the certificate authorities in this PEM file")
  .option("--user <name>", "the target's user, with the password in TRAWL_PASSWORD (or set TRAWL_API_KEY)")
  .option("--ca-file <path>", "for an https target: trust the certificate authorities in this PEM file")
  .addHelpText(
    "after",
    `
After an interruption, the same command goes on where it stopped.
Exit status: 0 if everything asked for was copied and found the same, 1 if not.

Examples:
  trawl migrate --from http://old:9200 --to http://127.0.0.1:9200 --dry-run
  trawl migrate --from https://old:9200 --from-user elastic --to http://127.0.0.1:9200 --index 'logs-*'`,
  )
  .action(async (options: MigrateOptions) => {
    if (!(await (await import("./migrate/migrate.js")).migrate(options))) process.exitCode = 1;
  });

program
  .command("replay")
  .description("send the searches of slow logs again, and print their latencies")
  .argument("<file...>", 'logs of data nodes; "-" for standard input')
  .requiredOption("--url <url>", "the node to send to")
  .option("--user <name>", "log in as this user, with the password in TRAWL_PASSWORD (or set TRAWL_API_KEY instead)")
  .option("--ca-file <path>", "for https: trust the certificate authorities in this PEM file")
  .option("--index <expression>", "search these in place of the indices that the log names")
  .option("--repeat <rounds>", "how often to send each search", between(1, 1000), 1)
  .option("--warmup <rounds>", "rounds to send first, which do not count", between(0, 1000), 0)
  .option("--concurrency <searches>", "how many to have under way at once", between(1, 256), 1)
  .addHelpText(
    "after",
    `
It sends nothing but searches.
Exit status: 0 if every search that was sent was answered in full, 1 if not.

Examples:
  trawl replay node.log --url http://127.0.0.1:9200 --warmup 1 --repeat 20
  kubectl logs --prefix logs-hot-0 | trawl replay - --url http://127.0.0.1:9200`,
  )
  .action(async (files: string[], options: ReplayOptions) => {
    if (!(await (await import("./replay/replay.js")).replay(files, options))) process.exitCode = 1;
  });

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a missing file or a port in use, also says all there is to say in its message.
  const explained = error instanceof UsageError || (error instanceof Error && "syscall" in error);
  console.error(explained ? `trawl: ${error.message}` : error);
  process.exit(1);
}
