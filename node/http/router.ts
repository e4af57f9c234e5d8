import type { Route } from "./route.js";

/** One path of one route. */
export interface Endpoint {
  readonly route: Route;
  /** By position in the path; nothing for a literal part. */
  readonly parameterNames: readonly (string | undefined)[];
  readonly queryParameters: ReadonlySet<string>;
  /** It starts `/{index}/{type}`, as URLs did before Elasticsearch 8. */
  readonly typed: boolean;
}

interface Branch {
  readonly literals: Map<string, Branch>;
  parameter?: Branch;
  readonly byMethod: Map<string, Endpoint>;
}

const UNIVERSAL_PARAMETERS = [
  "pretty",
  "human",
  "error_trace",
  "filter_path",
  "format",
  "source",
  "source_content_type",
];

function newBranch(): Branch {
  return { literals: new Map(), byMethod: new Map() };
}

/** The parts of a path, still encoded. A trailing slash adds none. */
export function splitPath(path: string): string[] {
  const parts = path.slice(1).split("/");
  if (parts[parts.length - 1] === "") parts.pop();
  return parts;
}

/** A typed path would fit any URL, and take `/logs/_unknown_api` for a document to index. */
function fits({ typed, parameterNames }: Endpoint, parts: readonly string[]): boolean {
  if (!typed) return true;
  return parts.every(
    (part, i) => !parameterNames[i] || !part.startsWith("_") || part === (i === 0 ? "_all" : i === 1 ? "_doc" : ""),
  );
}

/** A tree of path parts, so that finding a route costs the same however many there are. */
export class Router {
  readonly #root = newBranch();
  readonly #methods = new Set<string>();

  constructor(routes: readonly Route[]) {
    for (const route of routes) for (const path of route.paths) this.#add(route, path);
  }

  find(method: string, parts: readonly string[]): Endpoint | undefined {
    return this.#search(this.#root, method, parts, 0);
  }

  allowedMethods(parts: readonly string[]): string[] {
    return [...this.#methods].filter((method) => this.find(method, parts)).sort();
  }

  #search(branch: Branch, method: string, parts: readonly string[], depth: number): Endpoint | undefined {
    if (depth === parts.length) {
      const endpoint = branch.byMethod.get(method);
      return endpoint && fits(endpoint, parts) ? endpoint : undefined;
    }
    // An empty part is mostly a script's unset variable. Skipping it would turn `DELETE /logs//` into `DELETE /logs`.
    if (parts[depth] === "") return undefined;
    const literal = branch.literals.get(parts[depth]);
    const found = literal && this.#search(literal, method, parts, depth + 1);
    return found ?? (branch.parameter && this.#search(branch.parameter, method, parts, depth + 1));
  }

  #add(route: Route, path: string): void {
    const parts = splitPath(path);
    const parameterNames = parts.map((part) => (part.startsWith("{") ? part.slice(1, -1) : undefined));
    let branch = this.#root;
    for (const [i, part] of parts.entries()) {
      if (parameterNames[i]) branch = branch.parameter ??= newBranch();
      else {
        const next = branch.literals.get(part) ?? newBranch();
        branch.literals.set(part, next);
        branch = next;
      }
    }
    const queryParameters = new Set([...UNIVERSAL_PARAMETERS, ...(route.params ?? [])]);
    const typed = path.startsWith("/{index}/{type}");
    for (const method of route.methods) {
      if (branch.byMethod.has(method)) throw new Error(`two routes serve ${method} ${path}`);
      branch.byMethod.set(method, { route, parameterNames, queryParameters, typed });
      this.#methods.add(method);
    }
  }
}
