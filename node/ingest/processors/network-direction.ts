import { illegalArgument, quoted } from "../../base/errors.js";
import { parseAddress, parseBlock } from "../../mapping/types/ip-address.js";
import { JavaList, toText } from "../../script/values.js";
import type { IngestDocument } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";
import { textTemplate } from "../templates.js";

const BLOCKS = new Map([
  ["loopback", ["127.0.0.0/8", "::1/128"]],
  ["unspecified", ["0.0.0.0/32", "::/128"]],
  ["private", ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fd00::/8"]],
  ["multicast", ["224.0.0.0/4", "ff00::/8"]],
  ["link_local_unicast", ["169.254.0.0/16", "fe80::/10"]],
  ["link_local_multicast", ["224.0.0.0/24", "ff02::/16"]],
  ["interface_local_multicast", ["ff01::/16"]],
]);
const NOT_UNICAST = ["255.255.255.255/32", "unspecified", "loopback", "multicast", "link_local_unicast"];
/** These are named for what they leave out. */
const COMPLEMENTS = new Map([
  ["unicast", NOT_UNICAST],
  ["global_unicast", NOT_UNICAST],
  ["public", ["255.255.255.255/32", ...[...BLOCKS.keys()].filter((name) => name !== "multicast")]],
]);

function isIn(address: Uint8Array, network: string): boolean {
  const isInAny = (networks: readonly string[]): boolean => networks.some((each) => isIn(address, each));
  if (COMPLEMENTS.has(network)) return !isInAny(COMPLEMENTS.get(network)!);
  if (BLOCKS.has(network)) return isInAny(BLOCKS.get(network)!);
  const [first, last] = network.includes("/") ? parseBlock(network) : [parseAddress(network), parseAddress(network)];
  return Buffer.compare(first, address) <= 0 && Buffer.compare(address, last) <= 0;
}

export function networkDirection(options: Options): Processor {
  const ends = [options.string("source_ip") ?? "source.ip", options.string("destination_ip") ?? "destination.ip"];
  const target = options.string("target_field") ?? "network.direction";
  const ignoreMissing = options.boolean("ignore_missing", true);
  const listed = options.strings("internal_networks")?.map((text) => textTemplate(text));
  const field = options.string("internal_networks_field");
  if ((listed === undefined) === (field === undefined)) {
    throw options.fail("internal_networks", "or [internal_networks_field] must be specified, and not both");
  }
  const networksOf = (document: IngestDocument): string[] => {
    if (listed) return listed.map((template) => template(document));
    const value = document.get(field!);
    return (value instanceof JavaList ? value.items : [value]).map(toText);
  };
  return (document) => {
    const addresses = ends.map((end) => document.find(end) ?? null);
    if (addresses.includes(null)) {
      if (ignoreMissing) return;
      throw illegalArgument("unable to calculate network direction from document");
    }
    const networks = networksOf(document).map(quoted);
    const [from, to] = addresses.map((value) => {
      const address = parseAddress(quoted(toText(value)));
      return networks.some((network) => isIn(address, network));
    });
    document.set(target, from ? (to ? "internal" : "outbound") : to ? "inbound" : "external");
  };
}
