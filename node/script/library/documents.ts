/** `doc` and what it holds. The search provides the values. */
import { arcDistance, planeDistance } from "../../mapping/geo/distance.js";
import type { GeoPoint } from "../../mapping/geo/point.js";
import { as, asDouble, asInt, asString } from "../casts.js";
import { made, Thrown } from "../meter.js";
import { double, JavaList, JavaMap, JavaObject, type Value } from "../values.js";
import { javaClass } from "./java-class.js";
import { bytesOf } from "./strings.js";

export abstract class DocLookup extends JavaObject {
  readonly className = "LeafDocLookup";
  abstract has(field: string): boolean;
  abstract values(field: string): Value[];

  override lookUp(field: Value): JavaList {
    return new JavaList(this.values(asString(field)), "ScriptDocValues");
  }

  /** What `field(name)` gives, which is empty if there is no such field. */
  field(name: string): JavaList {
    return new JavaList(this.has(name) ? this.values(name) : [], "Field");
  }
}

export class Point extends JavaObject {
  readonly className = "GeoPoint";

  constructor(readonly point: GeoPoint) {
    super();
  }

  override key(): string {
    return this.text();
  }

  override plain(): Value {
    return new JavaMap([
      ["lat", double(this.point.lat)],
      ["lon", double(this.point.lon)],
    ]);
  }

  override text(): string {
    return `${double(this.point.lat).text()}, ${double(this.point.lon).text()}`;
  }
}

export class BytesRef extends JavaObject {
  readonly className = "BytesRef";

  constructor(readonly bytes: Buffer) {
    super();
  }

  override plain(): Value {
    return this.bytes.toString("base64");
  }
}

function valueAt({ items }: JavaList, index: number): Value {
  if (index >= 0 && index < items.length) return items[index];
  if (items.length > 0)
    throw new Thrown("IndexOutOfBoundsException", `Index ${index} out of bounds for length ${items.length}`);
  throw new Thrown(
    "IllegalStateException",
    "A document doesn't have a value for a field! Use doc[<field>].size()==0 to check if a document is missing a field!",
  );
}

const pointOf = (self: JavaList): GeoPoint => as(Point, valueAt(self, 0)).point;
const degrees = (axis: keyof GeoPoint) => (self: JavaList) =>
  new JavaList(
    self.items.map((item) => double(as(Point, item).point[axis])),
    "double[]",
  );
const distance = (measure: typeof arcDistance) => (self: JavaList, lat: Value, lon: Value) =>
  double(measure(pointOf(self), { lat: asDouble(lat), lon: asDouble(lon) }));
const distanceOr = (measure: typeof arcDistance) => (self: JavaList, lat: Value, lon: Value, otherwise: Value) =>
  self.size === 0 ? double(asDouble(otherwise)) : distance(measure)(self, lat, lon);

export const DOCUMENT_CLASSES = [
  javaClass<DocLookup>({
    name: "LeafDocLookup",
    methods: { get: (self, field) => self.lookUp(field), containsKey: (self, field) => self.has(asString(field)) },
  }),
  javaClass<JavaList>({
    name: "ScriptDocValues",
    parents: ["List"],
    methods: {
      getValue: (self) => valueAt(self, 0),
      getValues: (self) => self,
      get: (self, index) => valueAt(self, asInt(index)),
      getLat: (self) => double(pointOf(self).lat),
      getLon: (self) => double(pointOf(self).lon),
      getLats: degrees("lat"),
      getLons: degrees("lon"),
      arcDistance: distance(arcDistance),
      planeDistance: distance(planeDistance),
      arcDistanceWithDefault: distanceOr(arcDistance),
      planeDistanceWithDefault: distanceOr(planeDistance),
    },
  }),
  javaClass<JavaList>({
    name: "Field",
    parents: ["Collection"],
    methods: {
      get: [
        (self, otherwise) => self.items.at(0) ?? otherwise,
        (self, index, otherwise) => self.items[asInt(index)] ?? otherwise,
      ],
    },
  }),
  javaClass<Point>({
    name: "GeoPoint",
    statics: { new: (lat, lon) => new Point({ lat: asDouble(lat), lon: asDouble(lon) }) },
    methods: { getLat: ({ point }) => double(point.lat), getLon: ({ point }) => double(point.lon) },
  }),
  javaClass<BytesRef>({
    name: "BytesRef",
    methods: {
      utf8ToString: ({ bytes }) => made(bytes.toString()),
      getLength: ({ bytes }) => bytes.length,
      getBytes: ({ bytes }) => bytesOf(bytes),
    },
  }),
];
