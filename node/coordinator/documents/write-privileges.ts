import type { ErrorData } from "../../base/errors.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import type { Caller } from "../../security/caller.js";
import type { CheckedWrite } from "./write-action.js";

const WRITE_PRIVILEGES = ["create_doc", "create", "index", "delete", "read"] as const;

type WritePrivilege = (typeof WRITE_PRIVILEGES)[number];

/** For one name, the answer to a write that needs a privilege which the caller lacks. It can cross to a worker. */
export type WriteRefusals = ReadonlyMap<WritePrivilege, ErrorData>;

/** `create` may overwrite a document, and `index` may also update one. To be sent its source is to read it. */
export function privilegesFor({ kind, generatedId, returnSource }: CheckedWrite): WritePrivilege[] {
  if (kind === "update") return returnSource ? ["index", "read"] : ["index"];
  if (kind === "delete") return ["delete"];
  return kind === "create" || generatedId ? ["create_doc"] : ["create"];
}

/** An error if the caller may not write there at all, and nothing if it may make any write. */
export function permittedWrites(
  caller: Caller,
  providedName: string,
  now: number,
): { error?: ErrorData; refusals?: WriteRefusals } {
  const name = resolveDateMathName(providedName, now);
  if (!caller.allowsIndex("some_write", name)) return { error: caller.indexRefusal("some_write", name).toData() };
  const lacking = WRITE_PRIVILEGES.filter((privilege) => !caller.allowsIndex(privilege, name));
  if (lacking.length === 0) return {};
  return { refusals: new Map(lacking.map((privilege) => [privilege, caller.indexRefusal(privilege, name).toData()])) };
}

export function refusalOf(refusals: WriteRefusals, write: CheckedWrite): ErrorData | undefined {
  return privilegesFor(write)
    .map((privilege) => refusals.get(privilege))
    .find((refusal) => refusal !== undefined);
}
