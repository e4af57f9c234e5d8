/** Patterns that have a leader's new indices followed as they appear. */
import { isDeepStrictEqual } from "node:util";
import { illegalArgument, resourceNotFound, TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { matchesAnyWildcard } from "../../base/wildcard.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { masterAction, onceOnlyAction } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import type { SettingsUpdate } from "../../cluster/settings/flat-settings.js";
import { defineTable, rowsOf, withRow } from "../../cluster/tables.js";
import type { DutyHost, MasterDuty } from "../master-duty.js";
import { addFollower } from "./follower-index.js";
import type { Listed } from "./protocol.js";
import type { RemoteClusters } from "./remote-clusters.js";

const LEADER_PLACEHOLDER = "{{leader_index}}";
const POLL_MILLIS = 1000;
const MAX_PATTERNS = 256;
/** In one pass of one pattern, so that a thousand new indices do not hold up the other patterns. */
const FOLLOWS_AT_ONCE = 32;
const MAX_ERRORS = 16;

export interface PatternDefinition {
  readonly remote: string;
  readonly patterns: readonly string[];
  readonly exclusions: readonly string[];
  readonly followPattern: string | undefined;
  readonly settings: SettingsUpdate;
  readonly parameters: JsonObject;
}

export interface PatternError {
  /** Nothing if the leader could not be asked for its indices. */
  readonly leaderIndex?: string;
  readonly type: string;
  readonly reason: string;
  readonly at: number;
}

export interface AutoFollowPattern extends PatternDefinition {
  readonly isActive: boolean;
  /** The UUIDs of the leader's indices that were there first, or have been followed. None is followed again. */
  readonly handled: readonly string[];
  readonly followedCount: number;
  /** What failed in the last pass. */
  readonly errors: readonly PatternError[];
}

export const AUTO_FOLLOW = defineTable<AutoFollowPattern>("auto-follow-patterns");

interface PutPattern {
  readonly name: string;
  readonly definition: PatternDefinition;
  readonly existing: readonly Listed[];
}

export const putPattern = masterAction<PutPattern>("put-auto-follow-pattern");
export const deletePattern = onceOnlyAction<{ readonly name: string }>("delete-auto-follow-pattern");
export const activatePattern = masterAction<{ readonly name: string; readonly isActive: boolean }>(
  "activate-auto-follow-pattern",
);

export function patternNamed(state: ClusterState, name: string): AutoFollowPattern {
  const pattern = rowsOf(state, AUTO_FOLLOW).get(name);
  if (pattern) return pattern;
  throw resourceNotFound(`auto-follow pattern [${name}] is missing`);
}

/** A backing index goes by its stream's name. */
function matches({ patterns, exclusions }: PatternDefinition, { name, stream = name }: Listed): boolean {
  return matchesAnyWildcard(patterns, stream) && !matchesAnyWildcard(exclusions, stream);
}

export function followerName({ followPattern = LEADER_PLACEHOLDER }: PatternDefinition, leaderName: string): string {
  return followPattern.split(LEADER_PLACEHOLDER).join(leaderName);
}

function namesFor(pattern: PatternDefinition, { name, stream }: Listed): { name: string; stream: string | undefined } {
  if (stream === undefined) return { name: followerName(pattern, name), stream };
  const [prefix, renamed] = [`.ds-${stream}-`, followerName(pattern, stream)];
  return {
    name: name.startsWith(prefix) ? `.ds-${renamed}-${name.slice(prefix.length)}` : followerName(pattern, name),
    stream: renamed,
  };
}

export function servePatterns(master: MasterService): void {
  master.serve(putPattern, (state, { name, definition, existing }) => {
    checkClusterBlocks(state, "metadata_write");
    const old = rowsOf(state, AUTO_FOLLOW).get(name);
    if (!old && rowsOf(state, AUTO_FOLLOW).size >= MAX_PATTERNS) {
      throw illegalArgument(`there may be at most [${MAX_PATTERNS}] auto-follow patterns`);
    }
    // What the earlier definition has yet to follow is still owed.
    const isOwed = (each: Listed): boolean =>
      old?.remote === definition.remote && matches(old, each) && !old.handled.includes(each.uuid);
    const handled = existing.filter((each) => matches(definition, each) && !isOwed(each)).map(({ uuid }) => uuid);
    const { isActive = true, followedCount = 0 } = old ?? {};
    return withRow(state, AUTO_FOLLOW, name, { ...definition, isActive, handled, followedCount, errors: [] });
  });
  master.serve(deletePattern, (state, { name }) => {
    patternNamed(state, name);
    return withRow(state, AUTO_FOLLOW, name, undefined);
  });
  master.serve(activatePattern, (state, { name, isActive }) => {
    const pattern = patternNamed(state, name);
    return pattern.isActive === isActive ? state : withRow(state, AUTO_FOLLOW, name, { ...pattern, isActive });
  });
}

export class AutoFollower implements MasterDuty {
  readonly name = "auto-follow";
  /** By pattern: when its last pass began, or Infinity while one runs. A leader that is silent holds up no other. */
  readonly #passedAt = new Map<string, number>();

  constructor(
    private readonly host: DutyHost,
    private readonly master: MasterService,
    private readonly remotes: RemoteClusters,
  ) {}

  isNeeded(state: ClusterState): boolean {
    return [...rowsOf(state, AUTO_FOLLOW).values()].some(({ isActive }) => isActive);
  }

  intervalMillis(): number {
    return POLL_MILLIS;
  }

  pass(): Promise<void> {
    const { cluster, clock, logger } = this.host;
    const patterns = rowsOf(cluster.state, AUTO_FOLLOW);
    const startedAt = clock.elapsed();
    const listings = new Map<string, Promise<Listed[]>>();
    for (const name of this.#passedAt.keys()) if (!patterns.has(name)) this.#passedAt.delete(name);
    for (const [name, { isActive, remote }] of patterns) {
      if (!isActive || startedAt - (this.#passedAt.get(name) ?? -Infinity) < POLL_MILLIS / 2) continue;
      if (!listings.has(remote)) listings.set(remote, this.remotes.list(remote));
      this.#passedAt.set(name, Infinity);
      void this.#followNew(name, patterns.get(name)!, listings.get(remote)!)
        .catch((error: unknown) =>
          logger.warn({ err: error, pattern: name }, "an auto-follow pattern will be tried again"),
        )
        .finally(() => this.#passedAt.set(name, startedAt));
    }
    return Promise.resolve();
  }

  async #followNew(name: string, seen: AutoFollowPattern, listing: Promise<Listed[]>): Promise<void> {
    const errors: PatternError[] = [];
    const note = (thrown: unknown, leaderIndex?: string): undefined => {
      const { type, message: reason } = TrawlError.from(thrown);
      const known = seen.errors.find((each) => each.leaderIndex === leaderIndex && each.reason === reason);
      if (errors.length < MAX_ERRORS) errors.push(known ?? { leaderIndex, type, reason, at: this.host.clock.now() });
    };
    const listed = await listing.catch(note);
    const handled = new Set(seen.handled);
    let room = FOLLOWS_AT_ONCE;
    for (const each of listed ?? []) {
      if (room === 0 || handled.has(each.uuid) || !matches(seen, each)) continue;
      await this.#follow(name, seen.remote, each).then(
        () => room--,
        (error: unknown) => note(error, each.name),
      );
    }
    const known = listed && new Set(listed.map(({ uuid }) => uuid));
    // An index that is only closed for a while is not listed, so what has gone is forgotten late.
    const isBloated = known !== undefined && handled.size > 2 * known.size + 100;
    if (isDeepStrictEqual(errors, seen.errors) && !isBloated) return;
    await this.master.submit(`auto-follow [${name}]`, (state) => {
      const pattern = rowsOf(state, AUTO_FOLLOW).get(name);
      if (pattern?.remote !== seen.remote) return state;
      const kept = pattern.handled.filter((uuid) => !isBloated || known.has(uuid) || !handled.has(uuid));
      return withRow(state, AUTO_FOLLOW, name, { ...pattern, handled: kept, errors });
    });
  }

  /** The follower is made, and the index marked as handled, in one change. */
  async #follow(name: string, remote: string, listed: Listed): Promise<void> {
    const leader = await this.remotes.describe(remote, listed.name);
    await this.master.submit(`auto-follow [${name}]`, (state: ClusterState, context: ChangeContext) => {
      const pattern = rowsOf(state, AUTO_FOLLOW).get(name);
      if (!pattern?.isActive || pattern.remote !== remote || !matches(pattern, listed)) return state;
      if (leader.uuid !== listed.uuid || pattern.handled.includes(leader.uuid)) return state;
      const { settings, parameters } = pattern;
      const names = namesFor(pattern, listed);
      const existing = state.indices.get(names.name)?.following;
      const isFollowed = existing?.remote === remote && existing.leaderIndex === leader.name;
      const next = isFollowed ? state : addFollower(state, { ...names, remote, leader, settings, parameters }, context);
      const followedCount = pattern.followedCount + Number(!isFollowed);
      return withRow(next, AUTO_FOLLOW, name, {
        ...pattern,
        handled: [...pattern.handled, leader.uuid],
        followedCount,
      });
    });
  }
}
