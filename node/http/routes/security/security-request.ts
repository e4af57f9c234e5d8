/** What the `_security` routes share. */
import { contentError, parsingError, TrawlError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { KIB } from "../../../base/units.js";
import { askMaster, type MasterAction } from "../../../cluster/master-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { superuser, type Principal } from "../../../security/principal.js";
import { masterTimeout } from "../../indices-options.js";
import type { RestRequest } from "../../route.js";

/** Every node has a change before it is acknowledged, so `refresh` has nothing to add. */
export const CHANGE_PARAMS = ["refresh", "master_timeout"];

// These bodies are parsed on the main thread.
const MAX_BODY_BYTES = 256 * KIB;
const ANYONE = superuser("_anonymous", "anonymous");

/** While security is off, anyone may do anything. */
export function principalOf({ caller }: NodeServices): Principal {
  return caller?.principal ?? ANYONE;
}

/** The parser's own message would quote the body, which may hold a secret. */
export function securityBody(request: RestRequest): Json | undefined {
  if (request.body.length > MAX_BODY_BYTES) {
    const reason = `the body of a [_security] request may be at most [${MAX_BODY_BYTES}] bytes`;
    throw new TrawlError(413, "content_too_long_exception", reason);
  }
  try {
    return request.json();
  } catch {
    throw contentError("malformed JSON");
  }
}

/** Fields whose errors say what was expected, but not what was given. */
export function secretFields(request: RestRequest, owner: string): JsonFields {
  return new JsonFields(securityBody(request), owner, (reason) => parsingError(reason.split(", but got ")[0]));
}

export interface AuditedChange<Request> {
  readonly action: MasterAction<Request>;
  readonly request: Request;
  /** The audit log's `event.action` and `change`. */
  readonly event: string;
  readonly shown: JsonObject;
}

export async function commit<Request>(
  { params, origin }: RestRequest,
  node: NodeServices,
  { action, request, event, shown }: AuditedChange<Request>,
): Promise<void> {
  const record = (change: JsonObject): void => node.security.audit.changed(event, origin, principalOf(node), change);
  try {
    await askMaster(node, action, request, masterTimeout(params));
  } catch (error) {
    // After a 503 the change may have been made.
    if (TrawlError.from(error).status === 503) record({ ...shown, outcome: "unknown" });
    throw error;
  }
  record(shown);
}
