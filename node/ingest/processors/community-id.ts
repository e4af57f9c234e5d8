/** Version 1 of the Community ID flow hash. */
import { createHash } from "node:crypto";
import { isIPv4 } from "node:net";
import { illegalArgument, quoted } from "../../base/errors.js";
import { parseAddress } from "../../mapping/types/ip-address.js";
import { toText } from "../../script/values.js";
import type { IngestDocument } from "../ingest-document.js";
import type { Options, Processor } from "../options.js";

const PROTOCOLS = new Map(
  Object.entries({
    icmp: 1,
    igmp: 2,
    tcp: 6,
    udp: 17,
    gre: 47,
    "ipv6-icmp": 58,
    icmpv6: 58,
    eigrp: 88,
    ospf: 89,
    pim: 103,
    sctp: 132,
  }),
);
const WITH_PORTS = [6, 17, 132];
/** By protocol, the ICMP types of each request and its reply. */
const ICMP_PAIRS = new Map([
  [
    1,
    [
      [8, 0],
      [13, 14],
      [15, 16],
      [10, 9],
      [17, 18],
    ],
  ],
  [
    58,
    [
      [128, 129],
      [133, 134],
      [135, 136],
      [130, 131],
      [139, 140],
      [144, 145],
    ],
  ],
]);
const FIELDS = {
  source_ip: "source.ip",
  source_port: "source.port",
  destination_ip: "destination.ip",
  destination_port: "destination.port",
  iana_number: "network.iana_number",
  transport: "network.transport",
  icmp_type: "icmp.type",
  icmp_code: "icmp.code",
};

type Read = (option: keyof typeof FIELDS) => string | undefined;

const uint16 = (value: number): Buffer => Buffer.of(value >> 8, value & 0xff);
const addressBytes = (text: string): Uint8Array => parseAddress(quoted(text)).subarray(isIPv4(text) ? 12 : 0);

function numberIn(text: string | undefined, what: string, min: number, max: number): number {
  const value = Number(text ?? 0);
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw illegalArgument(`invalid ${what} [${quoted(text ?? "0")}]`);
}

/** ICMP has types and codes in their place. A flow that has no reply keeps its direction. */
function portsOf(protocol: number, read: Read): { ports: number[]; isOneWay?: boolean } {
  if (WITH_PORTS.includes(protocol)) {
    return {
      ports: (["source", "destination"] as const).map((end) => numberIn(read(`${end}_port`), `${end} port`, 1, 0xffff)),
    };
  }
  const pairs = ICMP_PAIRS.get(protocol);
  if (!pairs) return { ports: [] };
  const type = numberIn(read("icmp_type"), "icmp type", 0, 0xff);
  const reply = pairs.find((pair) => pair.includes(type))?.find((each) => each !== type);
  return { ports: [type, reply ?? numberIn(read("icmp_code"), "icmp code", 0, 0xff)], isOneWay: reply === undefined };
}

export function communityId(options: Options): Processor {
  const fields = new Map(Object.entries(FIELDS).map(([key, fallback]) => [key, options.string(key) ?? fallback]));
  const target = options.string("target_field") ?? "network.community_id";
  const seed = options.integer("seed") ?? 0;
  if (seed < 0 || seed > 0xffff) throw options.fail("seed", "must be a value between 0 and 65535");
  const ignoreMissing = options.boolean("ignore_missing", true);
  return (document: IngestDocument) => {
    const read: Read = (option) => {
      const value = document.find(fields.get(option)!) ?? null;
      return value === null ? undefined : toText(value);
    };
    const [source, destination, name] = [
      read("source_ip"),
      read("destination_ip"),
      read("iana_number") ?? read("transport"),
    ];
    if (source === undefined || destination === undefined || name === undefined) {
      if (ignoreMissing) return;
      throw illegalArgument("unable to construct flow from document");
    }
    const protocol = PROTOCOLS.get(name.toLowerCase()) ?? numberIn(name, "transport protocol", 0, 0xff);
    const addresses = [source, destination].map(addressBytes);
    const { ports, isOneWay } = portsOf(protocol, read);
    if (!isOneWay && (Buffer.compare(addresses[0], addresses[1]) || ports[0] - ports[1]) > 0) {
      addresses.reverse();
      ports.reverse();
    }
    const flow = Buffer.concat([uint16(seed), ...addresses, Buffer.of(protocol, 0), ...ports.map(uint16)]);
    document.set(target, `1:${createHash("sha1").update(flow).digest("base64")}`);
  };
}
