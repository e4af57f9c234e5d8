/** A named, typed request between threads or nodes. Both of its values must be plain data. */
export interface Action<Request, Response> {
  readonly name: string;
  /** Between nodes, control messages have a connection of their own, so that they never wait behind documents. */
  readonly lane: "data" | "control";
  /** Whether the request changes nothing, so that its response may be dropped for a 429 when there is no room for it. */
  isRead?(request: Request): boolean;
  /** The arrays of a response that nothing needs once it has been sent to another node. They are then freed. */
  spentBy?(response: Response): Iterable<Uint8Array | undefined>;
  /** Never set; it only carries the types. */
  readonly signature?: (request: Request) => Response;
}

export function defineAction<Request, Response>(
  name: string,
  lane: "data" | "control" = "data",
): Action<Request, Response> {
  return { name, lane };
}

export function defineRead<Request, Response>(
  name: string,
  traits?: Pick<Action<Request, Response>, "isRead" | "spentBy">,
): Action<Request, Response> {
  return { name, lane: "data", isRead: () => true, ...traits };
}
