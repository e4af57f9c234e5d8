#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, InvalidArgumentError, Option } from "commander";
import type { OperatorFlags } from "./run-operator.js";

const { version } = createRequire(import.meta.url)("#package.json") as Record<string, string>;
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function between(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

const program = new Command("trawl-operator")
  .description("Runs the SearchClusters of a Kubernetes cluster, which it finds as kubectl does, or from within a pod")
  .version(version)
  .showHelpAfterError("(see --help)")
  .requiredOption("--image-repository <name>", "the nodes' image, without a tag")
  .requiredOption("--image-tag <tag>", "the version of a new cluster that names none")
  .addOption(new Option("--image-pull-policy <policy>", "of the nodes").choices(["Always", "IfNotPresent", "Never"]))
  .option("--image-pull-secret <name>", "a Secret in each cluster's namespace; may be repeated", collect)
  .option("--watch-namespace <name>", "serve only this namespace (default: all)")
  .requiredOption("--lease-namespace <name>", "where the Lease is, by which replicas elect a leader")
  .option("--lease-name <name>", "the Lease", "trawl-operator")
  .option("--port <number>", "for /livez, /readyz and /metrics", between(1, 65_535), 9600)
  .option("--concurrency <count>", "resources of one kind that are reconciled at once", between(2, 256), 8)
  .addOption(new Option("--log-level <level>").choices(["debug", "info", "warn", "error"]).default("info"))
  .action(async (flags: OperatorFlags) => {
    await (await import("./run-operator.js")).runOperator(flags);
    process.exit();
  });

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a port in use, says all there is to say in its message.
  console.error(error instanceof Error && "syscall" in error ? `trawl-operator: ${error.message}` : error);
  process.exit(1);
}
