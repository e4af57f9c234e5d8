#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, InvalidArgumentError, Option } from "commander";
import type { ServeOptions } from "./load-settings.js";
import type { LoadOptions } from "./load/load.js";
import { UsageError } from "./usage-error.js";

const { version, description } = createRequire(import.meta.url)("../../../package.json") as Record<string, string>;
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

// Each command imports its code when it runs, so that neither pays for the other's.
program
  .command("serve")
  .description("run a node on this machine")
  .option("--data <dir>", "where indices are kept (default: ./data)")
  .option("--port <number>", "the HTTP port; 0 picks a free one (default: 9200)")
  .option("--config <file>", "a YAML file of settings")
  .option("-E, --setting <name=value>", "a setting, which wins over the file; may be repeated", collect)
  .addHelpText(
    "after",
    `
Common settings (docs/commands.md has them all):
  cluster.name, node.name, node.attr.NAME, http.max_content_length, logger.level,
  action.auto_create_index, action.destructive_requires_name, compatibility.version

Examples:
  trawl serve
  trawl serve --data /var/lib/trawl --port 9201 -E cluster.name=staging`,
  )
  .action(async (options: ServeOptions) => {
    await (await import("./serve.js")).serve(options);
    process.exit();
  });

program
  .command("load")
  .description("load NDJSON, JSON array or CSV files into an index")
  .argument("<file...>", "UTF-8 files")
  .requiredOption("--index <name>", "the index, which is created if need be")
  .option("--url <url>", "the node to send to", "http://127.0.0.1:9200")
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

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a missing file or a port in use, also says all there is to say in its message.
  const explained = error instanceof UsageError || (error instanceof Error && "syscall" in error);
  console.error(explained ? `trawl: ${error.message}` : error);
  process.exit(1);
}
