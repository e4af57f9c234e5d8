import { randomBytes, timingSafeEqual } from "node:crypto";
import type { Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { ClusterState, ClusterView } from "../cluster/cluster-state.js";
import { rowsOf } from "../cluster/tables.js";
import { shortened, type AuditLog, type RequestOrigin } from "./audit-log.js";
import { HashQueue } from "./hash-queue.js";
import { DECOY_HASH, digest, hashPassword, verifyPassword } from "./password-hash.js";
import { keyPrincipal, superuser, userPrincipal, type Principal } from "./principal.js";
import { ADMIN_USER, API_KEYS, isActive, ROLES, USERS, type ApiKey, type User } from "./records.js";

export interface Credentials {
  readonly scheme: "basic" | "apikey";
  /** A user's name or a key's id. */
  readonly name: string;
  readonly secret: string;
}

/** A password that scrypt has confirmed. */
interface Login {
  readonly fingerprint: Buffer;
  principal: Principal;
  /** The table from which the principal's roles came. */
  roles: unknown;
}

const CHALLENGE = { "WWW-Authenticate": 'Basic realm="security", charset="UTF-8", ApiKey' };
const ADMIN = superuser(ADMIN_USER, "reserved");

export function parseAuthorization(header: string | undefined): Credentials | undefined {
  const match = /^(basic|apikey) +(\S+)$/i.exec(header ?? "");
  if (!match) return undefined;
  const text = Buffer.from(match[2], "base64").toString();
  const colon = text.indexOf(":");
  const scheme = match[1].toLowerCase() as Credentials["scheme"];
  return colon < 0 ? undefined : { scheme, name: text.slice(0, colon), secret: text.slice(colon + 1) };
}

export function hasUsers(state: ClusterState): boolean {
  return rowsOf(state, USERS).size > 0;
}

/** Finds out who is calling. What it remembers hangs on rows of the cluster state, and so goes when they change. */
export class Authenticator {
  readonly #queue = new HashQueue();
  readonly #salt = randomBytes(16).toString("hex");
  readonly #logins = new WeakMap<User, Login>();
  readonly #keys = new WeakMap<ApiKey, Principal>();
  /** A fleet of clients that start with one password waits for one hash. Bounded by the queue. */
  readonly #checks = new Map<string, Promise<boolean>>();
  #admin: { readonly password: string; readonly fingerprint: Buffer } | undefined;

  constructor(
    private readonly cluster: ClusterView,
    private readonly clock: Clock,
    readonly audit: AuditLog,
    private readonly adminPassword: (() => string) | undefined,
  ) {}

  get hasAdminPassword(): boolean {
    return this.adminPassword !== undefined;
  }

  /** Also false while the node has no cluster state, when it cannot tell. */
  get isOn(): boolean {
    return this.hasAdminPassword || hasUsers(this.cluster.state);
  }

  /** Whether these can be judged without a cluster state. */
  isAdmin({ scheme, name }: Credentials): boolean {
    return this.hasAdminPassword && scheme === "basic" && name === ADMIN_USER;
  }

  /** Throws a 401. It answers at once unless a password has to be hashed. */
  authenticate(credentials: Credentials | undefined, origin: RequestOrigin): Principal | Promise<Principal> {
    if (!credentials) {
      this.audit.refused("anonymous_access_denied", origin);
      throw unauthenticated("missing authentication credentials", origin);
    }
    if (credentials.scheme === "apikey") return this.#withKey(credentials, origin);
    const fingerprint = this.#fingerprint(credentials.secret);
    if (this.isAdmin(credentials)) {
      return this.#isAdminPassword(fingerprint) ? ADMIN : this.#refuse(origin, { "user.name": ADMIN_USER });
    }
    const { state } = this.cluster;
    const user = rowsOf(state, USERS).get(credentials.name);
    const login = user && this.#logins.get(user);
    if (!login || !timingSafeEqual(login.fingerprint, fingerprint))
      return this.#logIn(credentials, fingerprint, origin);
    if (login.roles !== rowsOf(state, ROLES)) {
      login.roles = rowsOf(state, ROLES);
      login.principal = userPrincipal(state, credentials.name, user);
    }
    return login.principal;
  }

  /** Takes its turn under the caller's name, so that strangers at the same address cannot crowd it out. */
  hash(password: string, { username }: Principal): Promise<string> {
    return this.#queue.run(`user ${username}`, () => hashPassword(password));
  }

  #fingerprint(password: string): Buffer {
    return digest(this.#salt + password);
  }

  #isAdminPassword(fingerprint: Buffer): boolean {
    const password = this.adminPassword?.();
    if (password === undefined) return false;
    if (this.#admin?.password !== password) this.#admin = { password, fingerprint: this.#fingerprint(password) };
    return timingSafeEqual(this.#admin.fingerprint, fingerprint);
  }

  async #logIn({ name, secret }: Credentials, fingerprint: Buffer, origin: RequestOrigin): Promise<Principal> {
    const hash = rowsOf(this.cluster.state, USERS).get(name)?.passwordHash ?? DECOY_HASH;
    // With the name in it, unknown users share a check no more than known ones do.
    const attempt = `${fingerprint.toString("hex")} ${hash} ${name}`;
    let check = this.#checks.get(attempt);
    if (!check) {
      check = this.#queue.run(origin.address, () => verifyPassword(secret, hash));
      check = check.finally(() => this.#checks.delete(attempt));
      this.#checks.set(attempt, check);
    }
    // People type passwords where the name belongs, so a name that no user has is not logged.
    const subject = { "user.name": hash === DECOY_HASH ? undefined : name };
    const matches = await check.catch((error: unknown) => {
      this.audit.refused("authentication_failed", origin, undefined, { ...subject, throttled: true });
      throw error;
    });
    const { state } = this.cluster;
    const user = rowsOf(state, USERS).get(name);
    if (!matches || user?.passwordHash !== hash || !user.enabled) return this.#refuse(origin, subject);
    const principal = userPrincipal(state, name, user);
    this.#logins.set(user, { fingerprint, principal, roles: rowsOf(state, ROLES) });
    return principal;
  }

  #withKey({ name: id, secret }: Credentials, origin: RequestOrigin): Principal {
    const given = digest(secret);
    const key = rowsOf(this.cluster.state, API_KEYS).get(id);
    if (!key || !timingSafeEqual(given, Buffer.from(key.secretHash, "base64url")) || !isActive(key, this.clock.now())) {
      return this.#refuse(origin, { "apikey.id": key && id });
    }
    let principal = this.#keys.get(key);
    if (!principal) this.#keys.set(key, (principal = keyPrincipal(id, key)));
    return principal;
  }

  #refuse(origin: RequestOrigin, subject: JsonObject): never {
    this.audit.refused("authentication_failed", origin, undefined, subject);
    throw unauthenticated("unable to authenticate with the provided credentials", origin);
  }
}

function unauthenticated(problem: string, { path }: RequestOrigin): TrawlError {
  const reason = `${problem} for REST request [${shortened(path)}]`;
  return new TrawlError(401, "security_exception", reason, { header: CHALLENGE });
}
