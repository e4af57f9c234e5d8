import { matchesWildcard } from "../../../node/base/wildcard.js";
import { EMPTY_STATE } from "../../../node/cluster/cluster-state.js";
import { findRoles } from "../../../node/security/built-in-roles.js";
import { Permission } from "../../../node/security/permission.js";
import { CLUSTER_PRIVILEGES, INDEX_PRIVILEGES } from "../../../node/security/privileges.js";
import type { NamedRoles } from "../../../node/security/records.js";

const on = (name: string, ...privileges: string[]): NamedRoles => [
  ["role", { cluster: [], indices: [{ names: [name], privileges }] }],
];

function words(letters: string, maxLength: number): string[] {
  if (maxLength === 0) return [""];
  return ["", ...words(letters, maxLength - 1).flatMap((word) => Array.from(letters, (letter) => word + letter))];
}

test("a pattern is allowed exactly if every name that it matches is", () => {
  const names = words("abc", 5);
  const wrong = words("ab*", 3).flatMap((granted) => {
    const permission = new Permission(on(granted, "read"));
    const isCovered = (asked: string): boolean =>
      names.every((name) => !matchesWildcard(asked, name) || matchesWildcard(granted, name));
    return words("ab*", 3).filter((asked) => permission.allowsIndex("read", asked) !== isCovered(asked));
  });
  expect(wrong).toEqual([]);
});

test("all includes every privilege, and manage neither security nor documents", () => {
  for (const kind of [CLUSTER_PRIVILEGES, INDEX_PRIVILEGES]) {
    expect([...kind.expand(["all"])]).toEqual(expect.arrayContaining([...kind.names]));
  }
  expect([...CLUSTER_PRIVILEGES.expand(["manage"])].filter((name) => /security|api_key/.test(name))).toEqual([]);
  expect(["read", "some_write"].filter((name) => INDEX_PRIVILEGES.expand(["manage"]).has(name))).toEqual([]);
});

test("a limited permission allows only what both sides do", () => {
  const permission = new Permission(on("a*", "write", "read"), on("*z", "create_doc"));
  expect(["az", "a", "z"].filter((name) => permission.allowsIndex("create_doc", name))).toEqual(["az"]);
  expect(permission.allowsIndex("read", "az")).toBe(false);
  expect(new Permission(on("a", "read"), on("a", "delete")).knows("a")).toBe(false);
});

test("a viewer reads all but names that start with a dot", () => {
  const viewer = new Permission(findRoles(EMPTY_STATE, ["viewer"]));
  expect(["logs", "l*", ".hidden", "*"].filter((name) => viewer.allowsIndex("read", name))).toEqual(["logs", "l*"]);
  const replaced = ["shrink-a1-.own", "partial-.own", "restored-downsample-1h-.own", "partial-logs-2026.01.02"];
  expect(replaced.filter((name) => viewer.allowsIndex("read", name))).toEqual(["partial-logs-2026.01.02"]);
});
