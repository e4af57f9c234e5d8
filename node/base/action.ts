/** A named, typed request between threads or nodes. Both of its values must be plain data. */
export interface Action<Request, Response> {
  readonly name: string;
  /** Between nodes, control messages have a connection of their own, so that they never wait behind documents. */
  readonly lane: "data" | "control";
  /** It changes no data, so its response may be dropped for a 429 when the connection has no room. */
  readonly isRead?: boolean;
  /** Never set; it only carries the types. */
  readonly signature?: (request: Request) => Response;
}

export function defineAction<Request, Response>(
  name: string,
  lane: "data" | "control" = "data",
): Action<Request, Response> {
  return { name, lane };
}

export function defineRead<Request, Response>(name: string): Action<Request, Response> {
  return { name, lane: "data", isRead: true };
}
