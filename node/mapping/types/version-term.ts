/**
 * Versions as terms whose bytes order by Semantic Versioning's precedence. A number gets its length in front, so that 10
 * follows 9, and the end of the release is marked so that its pre-releases come first. Other text comes after all versions.
 */
const VERSION = /^(\d{1,99}(?:\.\d{1,99}){0,99})(?:-([\dA-Za-z.-]+))?(\+[\dA-Za-z.-]+)?$/;
const [DOT, NUMBER, PRE_RELEASE, RELEASE, OTHER] = [1, 2, 3, 4, 0xff];

export function versionTerm(text: string): Uint8Array {
  const [, release, preRelease, build = ""] = VERSION.exec(text) ?? [];
  if (release === undefined) return Buffer.concat([Uint8Array.of(OTHER), Buffer.from(text)]);
  const parts = (dotted: string, separator: string): string =>
    dotted
      .split(".")
      .map((part) => (/^\d{1,99}$/.test(part) ? String.fromCharCode(NUMBER, 0x80 + part.length) + part : part))
      .join(separator);
  const end =
    preRelease === undefined
      ? String.fromCharCode(RELEASE)
      : String.fromCharCode(PRE_RELEASE) + parts(preRelease, String.fromCharCode(DOT));
  return Buffer.from(parts(release, ".") + end + build, "latin1");
}

export function versionText(term: Uint8Array): string {
  if (term[0] === OTHER) return Buffer.from(term.subarray(1)).toString();
  const shown = term.filter((byte) => byte !== NUMBER && byte !== RELEASE && byte < 0x80);
  return Array.from(shown, (byte) =>
    byte === DOT ? "." : byte === PRE_RELEASE ? "-" : String.fromCharCode(byte),
  ).join("");
}
