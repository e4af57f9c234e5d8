/** Runs the clients that run.mjs has installed. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchDirectory } from "../support/start-node.js";
import { startTethered } from "../support/tethered-process.js";

const roots: Record<"npm" | "debian" | "conda", string> = JSON.parse(process.env.TRAWL_CLIENTS!);
const debian = (...path: string[]): string => join(roots.debian, "usr", ...path);
const libraries = debian(
  "lib",
  readdirSync(debian("lib")).find((name) => name.includes("-linux-"))!,
);
const python = [debian("bin", "python3"), "/usr/bin/python3"].find(existsSync)!;
const home = scratchDirectory();

/** None of the user's own settings, such as a proxy, reach a client. */
const ENVIRONMENT = [
  ...["env", "-i", `HOME=${home}`, "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", `LD_LIBRARY_PATH=${libraries}`],
  `PYTHONPATH=${debian("lib", "python3", "dist-packages")}`,
];

export const PROGRAMS = {
  python: [python],
  curator: [python, debian("bin", "curator")],
  elasticdump: [process.execPath, join(roots.npm, "node_modules", "elasticdump", "bin", "elasticdump")],
  exporter: [debian("bin", "prometheus-elasticsearch-exporter")],
  rsyslog: [`RSYSLOG_MODDIR=${join(libraries, "rsyslog")}`, debian("sbin", "rsyslogd")],
  // Otherwise it traces itself, to a fixed port.
  jaeger: ["JAEGER_DISABLED=true", "SPAN_STORAGE_TYPE=elasticsearch", join(roots.conda, "bin", "jaeger-all-in-one")],
};

export const requireClient = createRequire(join(roots.npm, "package.json"));

export const scratchPath = (name: string): string => join(home, name);

export function scratchFile(name: string, content: string | object): string {
  writeFileSync(scratchPath(name), typeof content === "string" ? content : JSON.stringify(content));
  return scratchPath(name);
}

/** Resolves with what it printed. */
export async function run(program: keyof typeof PROGRAMS, ...args: string[]): Promise<string> {
  const [command, ...rest] = [...ENVIRONMENT, ...PROGRAMS[program], ...args];
  try {
    return (await promisify(execFile)(command, rest, { cwd: home })).stdout;
  } catch (error) {
    throw new Error(`${(error as Error).message}\n${(error as { stdout: string }).stdout}`, { cause: error });
  }
}

/** Runs a server for the length of `job`. If that fails, the server's log is shown. */
export async function whileRunning(
  program: keyof typeof PROGRAMS,
  args: readonly string[],
  job: (log: () => string) => Promise<void>,
): Promise<void> {
  const path = scratchPath(`${program}.log`);
  const log = (): string => readFileSync(path, "utf8");
  const server = startTethered([...ENVIRONMENT, ...PROGRAMS[program], ...args], path);
  try {
    await job(log);
  } catch (error) {
    console.error(log().slice(-4000));
    throw error;
  } finally {
    await server.release();
  }
}
