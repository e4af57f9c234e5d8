/** Attributes that something else writes into files, perhaps after the node has started, as Kubernetes does a pod's zone. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { firstDataPath } from "./data-paths.js";
import { ATTRIBUTE_FILE_PREFIX, ATTRIBUTE_PREFIX } from "./node-roles.js";
import { readRecord, writeRecord } from "../record-file.js";

const RECORD = "attributes";
const NO_VALUE = "-";
const POLL_MILLIS = 100;
const PATIENCE_MILLIS = 5000;

function readValue(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Waits until each file has a value. When patience runs out, the value of the last run will do. */
export async function withAttributeFiles(
  settings: Settings,
  logger: Logger,
  signal?: AbortSignal,
  patienceMillis = PATIENCE_MILLIS,
): Promise<Settings> {
  const files = Object.entries(settings).filter(([name]) => name.startsWith(ATTRIBUTE_FILE_PREFIX));
  if (files.length === 0) return settings;
  const dataPath = firstDataPath(settings);
  const remembered = new Map(readRecord<[string, string][]>(dataPath, RECORD));
  const deadline = performance.now() + patienceMillis;

  async function awaitValue(attribute: string, path: string): Promise<[string, string]> {
    for (let hasWarned = false; ; await sleep(POLL_MILLIS, undefined, { signal })) {
      const value = readValue(path);
      if (value !== undefined) return [attribute, value];
      if (hasWarned || performance.now() < deadline) continue;
      const last = remembered.get(attribute);
      const outcome = last === undefined ? "the node waits for it" : "the last value is used";
      logger.warn({ attribute, path, last }, `an attribute's file is empty, so ${outcome}`);
      if (last !== undefined) return [attribute, last];
      hasWarned = true;
    }
  }

  const values = await Promise.all(
    files.map(([name, path]) => awaitValue(name.slice(ATTRIBUTE_FILE_PREFIX.length), String(path))),
  );
  if (values.some(([attribute, value]) => remembered.get(attribute) !== value)) writeRecord(dataPath, RECORD, values);
  const given = values.filter(([, value]) => value !== NO_VALUE);
  return { ...settings, ...Object.fromEntries(given.map(([name, value]) => [ATTRIBUTE_PREFIX + name, value])) };
}
