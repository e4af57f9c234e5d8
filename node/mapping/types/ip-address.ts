/** IP addresses as 16 bytes. An IPv4 address is the IPv6 address `::ffff:a.b.c.d`. */
import { isIPv4, isIPv6 } from "node:net";
import { illegalArgument } from "../../base/errors.js";

export const ADDRESS_BYTES = 16;
const IPV4_START = 12;
const IPV4_PREFIX = Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff);
const [DOT, ZERO] = Buffer.from(".0");

export function parseAddress(text: string): Uint8Array {
  if (isIPv4(text)) return Uint8Array.of(...IPV4_PREFIX, ...text.split(".").map(Number));
  if (!isIPv6(text)) throw illegalArgument(`'${text}' is not an IP string literal.`);
  const [head, tail = []] = text.replace(/%.*/, "").split("::").map(groupBytes);
  const address = new Uint8Array(ADDRESS_BYTES);
  address.set(head);
  address.set(tail, ADDRESS_BYTES - tail.length);
  return address;
}

function groupBytes(groups: string): number[] {
  if (groups === "") return [];
  return groups.split(":").flatMap((group) => {
    if (group.includes(".")) return group.split(".").map(Number);
    const value = parseInt(group, 16);
    return [value >> 8, value & 0xff];
  });
}

/** Writes the address that `text[start..end]` spells at `into[at]`, if it is an IPv4 address. */
export function readIpv4(text: Uint8Array, start: number, end: number, into: Uint8Array, at: number): boolean {
  let position = start;
  for (let i = IPV4_START; i < ADDRESS_BYTES; i++) {
    if (i > IPV4_START && (position === end || text[position++] !== DOT)) return false;
    const first = position;
    let octet = 0;
    for (; position < end && (text[position] - ZERO) >>> 0 <= 9; position++) {
      octet = 10 * octet + text[position] - ZERO;
      if (octet > 0xff) return false;
    }
    if (position === first || (text[first] === ZERO && position > first + 1)) return false;
    into[at + i] = octet;
  }
  for (let i = 0; i < IPV4_START; i++) into[at + i] = IPV4_PREFIX[i];
  return position === end;
}

/** The first and last address of a block such as `10.0.0.0/8`. */
export function parseBlock(text: string): readonly [Uint8Array, Uint8Array] {
  const [, spelled, length] = /^([^/]*)\/(\d{1,3})$/.exec(text) ?? [];
  if (spelled === undefined) throw illegalArgument(`Expected [ip/prefix] but was [${text}]`);
  const address = parseAddress(spelled);
  const bits = Number(length) + (isIPv4(spelled) ? 8 * IPV4_START : 0);
  if (bits > 8 * ADDRESS_BYTES) throw illegalArgument(`Illegal prefix length [${length}] in [${text}]`);
  const hostBits = (i: number): number => 0xff >> Math.max(0, Math.min(8, bits - 8 * i));
  return [address.map((byte, i) => byte & ~hostBits(i)), address.map((byte, i) => byte | hostBits(i))];
}

/** The form that RFC 5952 recommends: the first of the longest runs of zero groups becomes `::`. */
export function formatAddress(address: Uint8Array): string {
  if (IPV4_PREFIX.every((byte, i) => address[i] === byte)) return address.subarray(IPV4_START).join(".");
  const groups = Array.from({ length: 8 }, (_, i) => ((address[2 * i] << 8) | address[2 * i + 1]).toString(16));
  let longest = { end: 0, length: 0 };
  for (let i = 0, length = 0; i < groups.length; i++) {
    length = groups[i] === "0" ? length + 1 : 0;
    if (length > longest.length) longest = { end: i + 1, length };
  }
  if (longest.length < 2) return groups.join(":");
  return `${groups.slice(0, longest.end - longest.length).join(":")}::${groups.slice(longest.end).join(":")}`;
}
