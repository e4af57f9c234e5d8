import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { resolve, sep } from "node:path";
import { TrawlError } from "../../base/errors.js";
import { isObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { flattenSettings, type SettingValue } from "../../cluster/settings/flat-settings.js";
import { checkCombination } from "./check-combination.js";
import { listOf } from "./node-roles.js";
import { checkNodeSetting, NODE_SETTINGS } from "./node-settings.js";
import { UsageError } from "../usage-error.js";

export interface ServeOptions {
  readonly data?: string;
  readonly port?: string;
  readonly config?: string;
  /** Each as `name=value`. */
  readonly setting?: readonly string[];
}

type Entry = readonly [name: string, value: SettingValue | null | undefined];

async function readConfig(path: string): Promise<Entry[]> {
  const { parse, YAMLError } = await import("yaml");
  try {
    // With this schema every value stays the text that was written: a node named 007 keeps its zeros.
    const document: unknown = parse(readFileSync(path, "utf8"), { schema: "failsafe" }) ?? {};
    if (!isObject(document)) throw new UsageError(`[${path}] must hold lines of the form [name: value]`);
    return Object.entries(flattenSettings(document));
  } catch (error) {
    if (!(error instanceof YAMLError || error instanceof TrawlError)) throw error;
    throw new UsageError(`[${path}] is not a valid settings file: ${error.message}`);
  }
}

export function parseAssignment(text: string): readonly [name: string, value: string] {
  const equals = text.indexOf("=");
  if (equals <= 0) throw new UsageError(`-E takes name=value, but got [${text}]`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

function resolveDataPaths(value: SettingValue | undefined): SettingValue {
  const paths = listOf(value).map((path) => resolve(path));
  if (paths.length === 0) throw new UsageError("setting [path.data] must not be empty");
  paths.forEach((path, i) => {
    const outer = paths.find((other, j) => j !== i && `${path}${sep}`.startsWith(`${other}${sep}`));
    if (outer !== undefined) throw new UsageError(`[${path}] and [${outer}] of [path.data] overlap`);
  });
  return paths.length === 1 ? paths[0] : paths;
}

/** Defaults, then the file, then `-E`, then `--data` and `--port`: the later wins. */
export async function loadSettings(options: ServeOptions): Promise<{ settings: Settings; warnings: string[] }> {
  const entries: Entry[] = [
    ...[...NODE_SETTINGS].map(([name, { fallback }]): Entry => [name, fallback]),
    ["node.host", hostname()],
    ...(options.config === undefined ? [] : await readConfig(options.config)),
    ...(options.setting ?? []).map(parseAssignment),
    ["path.data", options.data],
    ["http.port", options.port],
  ];
  const settings = new Map<string, SettingValue>();
  for (const [name, value] of entries) if (value !== undefined && value !== null) settings.set(name, value);
  const warnings: string[] = [];
  for (const [name, value] of settings) {
    try {
      checkNodeSetting(name, value);
    } catch (error) {
      throw error instanceof TrawlError ? new UsageError(error.message) : error;
    }
    const ignored = NODE_SETTINGS.get(name)?.ignored;
    if (ignored) warnings.push(`setting [${name}] has no effect: ${ignored}`);
  }
  settings.set("path.data", resolveDataPaths(settings.get("path.data")));
  const merged = Object.fromEntries(settings);
  checkCombination(merged);
  return { settings: merged, warnings };
}
