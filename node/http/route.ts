import type { Overloaded } from "../base/admission/overloaded.js";
import type { Json } from "../base/json.js";
import type { Share } from "../coordinator/admission/admission.js";
import type { NodeServices } from "../coordinator/node-services.js";
import type { RequestOrigin } from "../security/audit-log.js";
import type { RoutePrivilege } from "../security/privileges.js";

export type Method = "GET" | "HEAD" | "POST" | "PUT" | "DELETE";

/** Path and query parameters together, decoded. A value of the wrong form is a 400 that names the parameter. */
export interface Parameters {
  string(name: string): string | undefined;
  /** Split at commas. */
  list(name: string): string[] | undefined;
  /** An empty value is true. */
  boolean(name: string): boolean | undefined;
  integer(name: string): number | undefined;
  /** In milliseconds. */
  duration(name: string): number | undefined;
}

export interface RestRequest {
  readonly method: Method;
  readonly params: Parameters;
  readonly origin: RequestOrigin;
  /** Decompressed and without a byte order mark; empty if there is none. */
  readonly body: Buffer;
  /** The parsed body, or nothing if it is empty. */
  json(): Json | undefined;
  /** Aborts when the client hangs up. Made on first use. */
  readonly signal: AbortSignal;
  /** Aborts `signal`. The client still gets a response. */
  abort(): void;
  /** By its lower-case name. */
  header(name: string): string | undefined;
  /** Adds a `Warning` header. */
  warn(message: string): void;
  /** Has the request hold this much memory in all, if that is more than its body pays for. It may wait, or refuse. */
  reserve(bytes: number): Promise<void> | undefined;
}

/** JSON that is already text, bytes, or bytes in pieces. */
export type Rendered = string | Uint8Array | Uint8Array[];

/** `reshaped` says that `filter_path` and `pretty` have been seen to. `text` is sent as `mediaType`, or else text/plain. The status defaults to 200. */
export type RestResponse = { readonly status?: number; readonly headers?: Readonly<Record<string, string>> } & (
  | { readonly json: Json }
  | {
      readonly rendered: Rendered;
      readonly reshaped?: boolean;
      readonly mediaType?: string;
      /** Bytes to free once the reply is sent. */
      readonly spent?: Uint8Array;
    }
  | { readonly text: string; readonly mediaType?: string }
);

export const ACKNOWLEDGED: RestResponse = { json: { acknowledged: true } };

/** Takes the body of a refused request piece by piece, to answer in a form of its own. */
export interface Refusal {
  write(chunk: Buffer): void;
  end(): RestResponse;
}

export interface Route {
  readonly methods: readonly Method[];
  /**
   * Checked before the body is read. The handler's services then know the caller: their cluster state holds only the
   * indices that it has some privilege on, wildcards match only where it has this one, and any other name is a 403.
   */
  readonly privilege: RoutePrivilege;
  /**
   * Such as `/{index}/_doc/{id}`. A literal part wins over a parameter, whatever the order of the routes.
   * A path that starts `/{index}/{type}` is an old typed URL: it takes no API name for a parameter, and adds a warning.
   */
  readonly paths: readonly string[];
  /** The query parameters it takes besides the universal ones (`pretty`, `filter_path`...). Any other is a 400. */
  readonly params?: readonly string[];
  /** The gate at which it waits. Without one it is management, which waits only if its body is large. */
  readonly share?: Exclude<Share, "management">;
  /** Hears that the gate has refused a request, which has no body yet. If it returns nothing, the answer is a 429. */
  refused?(request: RestRequest, error: Overloaded, node: NodeServices): Refusal | undefined;
  handle(request: RestRequest, node: NodeServices): RestResponse | Promise<RestResponse>;
}
