/** Browsers, systems and devices, by the rules of uap-core. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import type * as Yaml from "yaml";
import type { JsonObject } from "../base/json.js";
import { meter } from "../script/meter.js";

type Definition = Readonly<Record<string, string | undefined>>;

interface Rule {
  readonly regex: RegExp;
  /** For the name and each part of the version, what stands in for the group at its place. */
  readonly replacements: readonly (string | undefined)[];
}

/** The rules are not users' own, but they do backtrack, so they see only this much. */
const MAX_LENGTH = 512;
const PARSING_STEPS = 10_000;
const VERSION_PARTS = ["v1", "v2", "v3", "v4"];

const parsed = new LRUCache<string, JsonObject>({ max: 1000 });
let rules: Record<"browsers" | "systems" | "devices", Rule[]> | undefined;

function loadRules(): NonNullable<typeof rules> {
  const require = createRequire(import.meta.url);
  const text = readFileSync(require.resolve("uap-core/regexes.yaml"), "utf8");
  const file = (require("yaml") as typeof Yaml).parse(text) as Record<string, Definition[]>;
  const compile = (section: string, keys: readonly string[]): Rule[] =>
    file[section].map((rule) => ({
      regex: new RegExp(rule.regex!, rule.regex_flag),
      replacements: keys.map((key) => rule[`${key}_replacement`]),
    }));
  return {
    browsers: compile("user_agent_parsers", ["family", ...VERSION_PARTS]),
    systems: compile("os_parsers", ["os", ...VERSION_PARTS.map((part) => `os_${part}`)]),
    devices: compile("device_parsers", ["device"]),
  };
}

function identify(candidates: readonly Rule[], text: string): { name?: string; version?: string } {
  for (const { regex, replacements } of candidates) {
    const match = regex.exec(text);
    if (!match) continue;
    const [name, ...parts] = replacements.map(
      (replacement, i) =>
        replacement?.replace(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? "").trim() ?? match[i + 1],
    );
    const end = parts.findIndex((part) => !part);
    return { name: name || undefined, version: parts.slice(0, end < 0 ? undefined : end).join(".") || undefined };
  }
  return {};
}

export function parseUserAgent(header: string): JsonObject {
  // A slice would keep its whole document alive in the cache.
  const text = Buffer.from(header.slice(0, MAX_LENGTH)).toString();
  let result = parsed.get(text);
  if (result) return result;
  meter.spend(PARSING_STEPS);
  rules ??= loadRules();
  const { name = "Other", version } = identify(rules.browsers, text);
  const system = identify(rules.systems, text);
  const os = system.name && { ...system, full: system.version && `${system.name} ${system.version}` };
  result = { name, version, os, device: { name: identify(rules.devices, text).name ?? "Other" } };
  parsed.set(text, result);
  return result;
}
