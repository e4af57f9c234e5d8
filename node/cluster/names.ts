import { TrawlError } from "../base/errors.js";

const FORBIDDEN = [" ", '"', "*", "\\", "<", "|", ",", ">", "/", "?"];
const MAX_NAME_BYTES = 255;

export function invalidIndexName(name: string, problem: string): TrawlError {
  const details = { index_uuid: "_na_", index: name };
  return new TrawlError(400, "invalid_index_name_exception", `Invalid index name [${name}], ${problem}`, details);
}

export function invalidAliasName(name: string, problem: string): TrawlError {
  return new TrawlError(400, "invalid_alias_name_exception", `Invalid alias name [${name}]: ${problem}`);
}

/** What rules `name` out for an index or an alias, if anything. */
export function nameProblem(name: string): string | undefined {
  if (name === "") return "must not be empty";
  if (FORBIDDEN.some((character) => name.includes(character))) {
    return `must not contain the following characters [${FORBIDDEN.join(", ")}]`;
  }
  if (name.includes("#")) return "must not contain '#'";
  if (name.includes(":")) return "must not contain ':'";
  if (/^[_+-]/.test(name)) return "must not start with '_', '-', or '+'";
  if (name === "." || name === "..") return "must not be '.' or '..'";
  const bytes = Buffer.byteLength(name);
  return bytes > MAX_NAME_BYTES ? `index name is too long, (${bytes} > ${MAX_NAME_BYTES})` : undefined;
}

export function checkIndexName(name: string): void {
  const problem = nameProblem(name) ?? (name === name.toLowerCase() ? undefined : "must be lowercase");
  if (problem) throw invalidIndexName(name, problem);
}

export function checkAliasName(name: string): void {
  const problem = nameProblem(name);
  if (problem) throw invalidAliasName(name, problem);
}
