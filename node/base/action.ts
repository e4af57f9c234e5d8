/** A named, typed request between threads or nodes. Both of its values must be plain data. */
export interface Action<Request, Response> {
  readonly name: string;
  /** Never set; it only carries the types. */
  readonly signature?: (request: Request) => Response;
}

export function defineAction<Request, Response>(name: string): Action<Request, Response> {
  return { name };
}
