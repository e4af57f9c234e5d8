import type { Clock } from "../base/clock.js";
import type { JsonObject } from "../base/json.js";
import type { Logger } from "../base/logger.js";
import type { Principal } from "./principal.js";

/** What the log says of a request. It has no place for a header, a query string or a body. */
export interface RequestOrigin {
  readonly address: string;
  readonly method: string;
  readonly path: string;
}

type Refusal = "anonymous_access_denied" | "authentication_failed" | "access_denied";

const WINDOW_MILLIS = 10_000;
const MAX_LINES_PER_WINDOW = 100;
const MAX_TEXT_LENGTH = 512;

export function shortened(text: string): string {
  return text.slice(0, MAX_TEXT_LENGTH);
}

/** Lines with `"type":"audit"`, under the field names of Elasticsearch's audit log. */
export class AuditLog {
  /** In the current window. Each kind has its own allowance, so that strangers cannot drown out denials. */
  readonly #counts = new Map<Refusal, number>();

  constructor(
    private readonly logger: Logger,
    private readonly clock: Clock,
  ) {}

  refused(action: Refusal, origin: RequestOrigin, principal?: Principal, details?: JsonObject): void {
    if (this.#counts.size === 0) this.clock.after(WINDOW_MILLIS, () => this.#endWindow());
    const count = (this.#counts.get(action) ?? 0) + 1;
    this.#counts.set(action, count);
    if (count <= MAX_LINES_PER_WINDOW) this.#write(action, origin, principal, details);
  }

  /** Never left out: each one has taken a commit of the cluster state. */
  changed(action: string, origin: RequestOrigin, principal: Principal, change: JsonObject): void {
    this.#write(action, origin, principal, { change });
  }

  #write(action: string, origin: RequestOrigin, principal: Principal | undefined, details?: JsonObject): void {
    const fields = {
      type: "audit",
      "event.action": action,
      "user.name": principal?.username,
      "user.realm": principal?.realm,
      "apikey.id": principal?.apiKey?.id,
      "origin.address": origin.address,
      "request.method": origin.method,
      "url.path": shortened(origin.path),
      ...details,
    };
    this.logger.info(fields, "audit");
  }

  #endWindow(): void {
    for (const [action, count] of this.#counts) {
      const suppressed = count - MAX_LINES_PER_WINDOW;
      if (suppressed > 0) this.logger.info({ type: "audit", "event.action": action, suppressed }, "audit");
    }
    this.#counts.clear();
  }
}
