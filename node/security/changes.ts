/** The master's changes to users, roles and API keys. No request holds a password, only its hash. */
import { illegalArgument, resourceNotFound, validationError, type TrawlError } from "../base/errors.js";
import { sumBy } from "../base/sum.js";
import { formatBytes, KIB, MIB } from "../base/units.js";
import type { ChangeContext } from "../cluster/change.js";
import type { ClusterState } from "../cluster/cluster-state.js";
import { onceOnlyAction } from "../cluster/master-actions.js";
import type { MasterService } from "../cluster/master-service.js";
import { rowsOf, withRow, type Table } from "../cluster/tables.js";
import { SUPERUSER } from "./built-in-roles.js";
import { API_KEYS, ROLES, USERS, type ApiKey, type Role, type User } from "./records.js";

export interface UserChange {
  readonly name: string;
  /** `put` replaces all but the password, `patch` only what it gives. */
  readonly kind: "put" | "patch" | "delete";
  readonly user?: Partial<User>;
  /** There is a way in that needs no stored user: the admin password or the admin port. */
  readonly hasSpareKey: boolean;
}

export interface NewApiKey {
  readonly id: string;
  readonly key: ApiKey;
  /** The owner manages only its own keys, and so may not take all the room. */
  readonly isRationed: boolean;
}

export const changeUser = onceOnlyAction<UserChange>("change-user");
/** Without a role, it deletes. */
export const changeRole = onceOnlyAction<{ readonly name: string; readonly role?: Role }>("change-role");
export const addApiKey = onceOnlyAction<NewApiKey>("add-api-key");
export const invalidateApiKeys = onceOnlyAction<{ readonly ids: readonly string[] }>("invalidate-api-keys");

interface Allowance {
  readonly rows: number;
  readonly bytes: number;
}

// Every node holds all of it in memory, and is sent all of it when it joins.
const MAX_ROW_BYTES = 64 * KIB;
const TABLE_ALLOWANCE: Allowance = { rows: 10_000, bytes: 8 * MIB };
const OWNER_ALLOWANCE: Allowance = { rows: 1000, bytes: MIB };
const DEAD_KEY_MILLIS = 7 * 24 * 3_600_000;
const MAX_KEYS_SWEPT = 100;

const sizes = new WeakMap<object, number>();

function sizeOf(row: object): number {
  let size = sizes.get(row);
  if (size === undefined) sizes.set(row, (size = Buffer.byteLength(JSON.stringify(row))));
  return size;
}

function fits(rows: readonly object[], allowance: Allowance): boolean {
  return rows.length <= allowance.rows && sumBy(rows, sizeOf) <= allowance.bytes;
}

function tooMany(what: string, { rows, bytes }: Allowance): TrawlError {
  return illegalArgument(`there may be at most [${rows}] ${what}, of [${formatBytes(bytes)}] together`);
}

function withBoundedRow<Row extends object>(
  state: ClusterState,
  table: Table<Row>,
  id: string,
  row: Row | undefined,
  plural: string,
): ClusterState {
  const next = withRow(state, table, id, row);
  if (!row) return next;
  if (sizeOf(row) > MAX_ROW_BYTES)
    throw illegalArgument(`${plural} may take at most [${formatBytes(MAX_ROW_BYTES)}] each`);
  if (!fits([...rowsOf(next, table).values()], TABLE_ALLOWANCE)) throw tooMany(plural, TABLE_ALLOWANCE);
  return next;
}

function changedUser(existing: User | undefined, { name, kind, user }: UserChange): User | undefined {
  if (kind === "delete") return undefined;
  if (kind === "patch") {
    if (existing) return { ...existing, ...user };
    throw resourceNotFound(`user [${name}] does not exist`);
  }
  const passwordHash = user?.passwordHash ?? existing?.passwordHash;
  if (passwordHash === undefined) {
    throw validationError("password must be specified unless you are updating an existing user");
  }
  return { roles: [], enabled: true, ...user, passwordHash };
}

export function applyUserChange(state: ClusterState, change: UserChange): ClusterState {
  const user = changedUser(rowsOf(state, USERS).get(change.name), change);
  const next = withBoundedRow(state, USERS, change.name, user, "users");
  if (next === state || change.hasSpareKey) return next;
  if ([...rowsOf(next, USERS).values()].some(({ enabled, roles }) => enabled && roles.includes(SUPERUSER))) return next;
  throw illegalArgument(
    rowsOf(state, USERS).size === 0
      ? `the first user turns security on, and this node has no admin password, so it must be enabled and have the role [${SUPERUSER}]`
      : `this node has no admin password, so one enabled user must keep the role [${SUPERUSER}]`,
  );
}

function diedAt({ invalidatedAt = Infinity, expiresAt = Infinity }: ApiKey): number {
  return Math.min(invalidatedAt, expiresAt);
}

function withoutDeadKeys(state: ClusterState, before: number, owner?: string): ClusterState {
  return [...rowsOf(state, API_KEYS)]
    .filter(([, key]) => diedAt(key) <= before && key.owner === (owner ?? key.owner))
    .sort(([, a], [, b]) => diedAt(a) - diedAt(b))
    .slice(0, MAX_KEYS_SWEPT)
    .reduce((swept, [id]) => withRow(swept, API_KEYS, id, undefined), state);
}

/** Dead keys are listed for a week, unless their room is needed. */
export function applyNewKey(
  before: ClusterState,
  { id, key, isRationed }: NewApiKey,
  { now }: Pick<ChangeContext, "now">,
): ClusterState {
  const keysIn = (state: ClusterState): ApiKey[] => [...rowsOf(state, API_KEYS).values(), key];
  const isOverRation = (state: ClusterState): boolean =>
    isRationed &&
    !fits(
      keysIn(state).filter(({ owner }) => owner === key.owner),
      OWNER_ALLOWANCE,
    );
  let state = withoutDeadKeys(before, fits(keysIn(before), TABLE_ALLOWANCE) ? now - DEAD_KEY_MILLIS : now);
  if (isOverRation(state)) state = withoutDeadKeys(state, now, key.owner);
  if (isOverRation(state)) throw tooMany(`API keys of user [${key.owner}]`, OWNER_ALLOWANCE);
  return withBoundedRow(state, API_KEYS, id, key, "API keys");
}

export function serveSecurity(service: MasterService): void {
  service.serve(changeUser, applyUserChange);
  service.serve(changeRole, (state, { name, role }) => withBoundedRow(state, ROLES, name, role, "roles"));
  service.serve(addApiKey, applyNewKey);
  service.serve(invalidateApiKeys, (before, { ids }, { now }) =>
    ids.reduce((state, id) => {
      const key = rowsOf(state, API_KEYS).get(id);
      return key && key.invalidatedAt === undefined
        ? withRow(state, API_KEYS, id, { ...key, invalidatedAt: now })
        : state;
    }, before),
  );
}
