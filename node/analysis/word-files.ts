/** The files that settings such as `synonyms_path` name. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { illegalArgument } from "../base/errors.js";
import type { JsonFields } from "../base/json-fields.js";
import { MIB } from "../base/units.js";

const DIRECTORY_KEY = "path.conf";
const MAX_FILE_BYTES = 4 * MIB;

/** It holds for this thread, and for those that it starts afterwards. */
export function setConfigDirectory(path: string): void {
  setEnvironmentData(DIRECTORY_KEY, resolve(path));
}

/** Whoever can make an index can learn what such a file says, so the directory's keys and settings are kept out of reach. */
function locate(name: string): { path: string; stamp: string } | undefined {
  try {
    const directory = realpathSync(getEnvironmentData(DIRECTORY_KEY) as string);
    const path = realpathSync(resolve(directory, name));
    const isWordList = path.endsWith(".txt") || path.startsWith(resolve(directory, "analysis") + sep);
    const stats = statSync(path);
    if (!path.startsWith(directory + sep) || !isWordList || !stats.isFile() || stats.size > MAX_FILE_BYTES)
      return undefined;
    return { path, stamp: `${path} ${stats.size} ${stats.mtimeMs}` };
  } catch {
    return undefined;
  }
}

/** Changes when the file does. */
export function fileStamp(name: string): string | undefined {
  return locate(name)?.stamp;
}

/** The lines of the file that the option `KEY_path` names, without blank ones and comments. */
export function linesOption(options: JsonFields, key: string): string[] | undefined {
  const name = options.string(`${key}_path`);
  if (name === undefined) return undefined;
  const fail = (problem: string): Error =>
    illegalArgument(`IOException while reading ${key}_path: [${name}] ${problem}`);
  const file = locate(name);
  if (!file) throw fail("must be a file of at most 4mb in [path.conf], named *.txt or kept under analysis/");
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file.path));
  } catch {
    throw fail("must be readable, and in UTF-8");
  }
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
}
