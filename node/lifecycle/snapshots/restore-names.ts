/** Which indices and data streams of a snapshot a restore takes, and what it calls them. */
import { indexNotFound, TrawlError } from "../../base/errors.js";
import { Pattern } from "../../base/regex/pattern.js";
import type { DataStream } from "../../cluster/data-streams.js";
import type { RestoreRequest } from "./actions.js";
import { selectNames } from "./repository-changes.js";

const BACKING_PREFIX = /^(?:partial-|restored-)?\.ds-/;

export interface RestoredStream {
  readonly source: string;
  readonly target: string;
  /** With its indices' new names. */
  readonly stream: DataStream;
}

export interface RestoredNames {
  /** The names in the snapshot, by the new ones. */
  readonly sources: ReadonlyMap<string, string>;
  readonly streams: readonly RestoredStream[];
}

export function cannotRestore({ repository, snapshot }: RestoreRequest, problem: string): TrawlError {
  return new TrawlError(400, "snapshot_restore_exception", `[${repository}:${snapshot}] ${problem}`);
}

function renamer({ rename }: RestoreRequest): (name: string) => string {
  if (!rename) return (name) => name;
  const pattern = new Pattern(rename.pattern);
  const replacement = pattern.replacement(rename.replacement);
  return (name) => pattern.replace(name, replacement);
}

export function chooseNames(
  request: RestoreRequest,
  indices: readonly string[],
  streams: ReadonlyMap<string, DataStream>,
): RestoredNames {
  const { mount, indices: patterns } = request;
  if (mount && !indices.includes(patterns[0])) throw indexNotFound(patterns[0]);
  if (mount) return { sources: new Map([[mount.name, patterns[0]]]), streams: [] };
  const backing = new Set([...streams.values()].flatMap((stream) => stream.indices));
  const selected = selectNames([...streams.keys(), ...indices], patterns, (name) => {
    if (!request.ignoreUnavailable) throw indexNotFound(name);
  });
  // A stream's indices are hidden: a pattern reaches them through the stream, unless it starts as they do.
  const asksForHidden = patterns.some((pattern) => BACKING_PREFIX.test(pattern) || pattern.startsWith("."));
  const rename = renamer(request);
  const targets = new Map<string, string>();
  for (const name of selected) {
    const isHidden = backing.has(name) && !asksForHidden && !patterns.includes(name);
    if (!streams.has(name) && !isHidden) targets.set(name, rename(name));
  }
  const restored = selected.flatMap((source) => {
    const stream = streams.get(source);
    for (const name of stream?.indices ?? []) {
      const prefix = BACKING_PREFIX.exec(name)?.[0] ?? "";
      targets.set(name, prefix + rename(name.slice(prefix.length)));
    }
    if (!stream) return [];
    return {
      source,
      target: rename(source),
      stream: { ...stream, indices: stream.indices.map((name) => targets.get(name)!) },
    };
  });
  const sources = new Map<string, string>();
  for (const [name, target] of [...targets, ...restored.map(({ source, target }) => [source, target])]) {
    const other = sources.get(target);
    if (other)
      throw cannotRestore(request, `indices [${name}] and [${other}] are renamed into the same index [${target}]`);
    sources.set(target, name);
  }
  for (const { target } of restored) sources.delete(target);
  return { sources, streams: restored };
}
