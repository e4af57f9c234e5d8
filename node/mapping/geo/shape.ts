/** How shapes lie to each other, on a flat map of longitudes and latitudes. A shape includes its edges. */
import { checkpoint } from "../../base/checkpoint.js";
import type { Geometry, Line, Polygon, Position } from "./geometry.js";
import { decodePoint, encodePoint, type GeoBox } from "./point.js";

/** A point is an edge without length. */
type Edge = readonly [Position, Position];

export interface Shape {
  readonly edges: readonly Edge[];
  readonly polygons: readonly Polygon[];
  readonly box: GeoBox;
}

/** Far less than a step of a stored point, and more than arithmetic loses. */
const TOLERANCE_DEGREES = 1e-10;

/** Its corners are rounded as stored points are, so that equal places stay equal. */
export function shapeOf(geometry: Geometry): Shape {
  const lines: Line[] = [];
  const polygons: Polygon[] = [];
  const rounded = (line: Line): Line =>
    line.map(([lon, lat]) => decodePoint(encodePoint({ lon, lat }))).map(({ lon, lat }) => [lon, lat]);
  const addBox = (west: number, east: number, north: number, south: number): void =>
    add({
      type: "Polygon",
      coordinates: [
        [
          [west, south],
          [east, south],
          [east, north],
          [west, north],
          [west, south],
        ],
      ],
    });
  function add(part: Geometry): void {
    switch (part.type) {
      case "GeometryCollection":
        return part.geometries.forEach(add);
      case "Point":
        return void lines.push(rounded([part.coordinates, part.coordinates]));
      case "LineString":
        return void lines.push(rounded(part.coordinates));
      case "Polygon":
        return void polygons.push(part.coordinates.map(rounded));
      case "MultiPoint":
        return part.coordinates.forEach((coordinates) => add({ type: "Point", coordinates }));
      case "MultiLineString":
        return part.coordinates.forEach((coordinates) => add({ type: "LineString", coordinates }));
      case "MultiPolygon":
        return part.coordinates.forEach((coordinates) => add({ type: "Polygon", coordinates }));
      case "Envelope": {
        const [[west, north], [east, south]] = part.coordinates;
        addBox(west, west <= east ? east : 180, north, south);
        if (west > east) addBox(-180, east, north, south);
      }
    }
  }
  add(geometry);
  const all = [...lines, ...polygons.flat()];
  const box = { west: 180, south: 90, east: -180, north: -90 };
  for (const [lon, lat] of all.flat()) {
    [box.west, box.east] = [Math.min(box.west, lon), Math.max(box.east, lon)];
    [box.south, box.north] = [Math.min(box.south, lat), Math.max(box.north, lat)];
  }
  return { edges: all.flatMap((line) => line.slice(1).map((end, i): Edge => [line[i], end])), polygons, box };
}

/** Positive if the point is to the left of the edge. */
function side([a, b]: Edge, [lon, lat]: Position): number {
  return (b[0] - a[0]) * (lat - a[1]) - (lon - a[0]) * (b[1] - a[1]);
}

function touches(edge: Edge, point: Position): boolean {
  const [a, b] = edge;
  const isBetween = (axis: 0 | 1): boolean =>
    point[axis] >= Math.min(a[axis], b[axis]) - TOLERANCE_DEGREES &&
    point[axis] <= Math.max(a[axis], b[axis]) + TOLERANCE_DEGREES;
  return (
    isBetween(1) &&
    isBetween(0) &&
    Math.abs(side(edge, point)) <= TOLERANCE_DEGREES * Math.hypot(b[0] - a[0], b[1] - a[1])
  );
}

/** A line due east from a point inside crosses an odd number of edges. */
function surrounds(polygon: Polygon, point: Position): boolean {
  let inside = false;
  for (const ring of polygon) {
    for (let i = 1; i < ring.length; i++) {
      const rises = ring[i][1] > point[1];
      if (rises !== ring[i - 1][1] > point[1] && side([ring[i - 1], ring[i]], point) > 0 === rises) inside = !inside;
    }
  }
  return inside;
}

export function covers({ edges, polygons, box }: Shape, point: Position): boolean {
  checkpoint();
  if (!overlap(box, { west: point[0], east: point[0], south: point[1], north: point[1] })) return false;
  return polygons.some((polygon) => surrounds(polygon, point)) || edges.some((edge) => touches(edge, point));
}

function overlap(a: GeoBox, b: GeoBox): boolean {
  return a.west <= b.east && b.west <= a.east && a.south <= b.north && b.south <= a.north;
}

/** Where other edges meet an edge, as shares of its length. */
function meetings(edge: Edge, others: readonly Edge[]): number[] {
  checkpoint();
  const [a, b] = edge;
  const length = Math.hypot(b[0] - a[0], b[1] - a[1]) || 1;
  const shares: number[] = [];
  for (const other of others) {
    const [before, after] = [side(other, a), side(other, b)];
    if (before * after < 0 && side(edge, other[0]) * side(edge, other[1]) < 0) shares.push(before / (before - after));
    for (const end of other) if (touches(edge, end)) shares.push(Math.hypot(end[0] - a[0], end[1] - a[1]) / length);
  }
  return shares;
}

/** A point of each piece into which `shape` cuts an edge. A piece is all inside the shape, all outside, or along it. */
function samples(edge: Edge, shape: Shape): Position[] {
  const [a, b] = edge;
  const cuts = [0, ...meetings(edge, shape.edges).sort((x, y) => x - y), 1];
  return cuts.slice(1).map((cut, i) => {
    const share = (cuts[i] + cut) / 2;
    return [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
  });
}

export function intersects(a: Shape, b: Shape): boolean {
  if (!overlap(a.box, b.box)) return false;
  const hasCornerIn = (one: Shape, other: Shape): boolean =>
    one.edges.some((edge) => edge.some((end) => covers(other, end)));
  return hasCornerIn(a, b) || hasCornerIn(b, a) || a.edges.some((edge) => meetings(edge, b.edges).length > 0);
}

export function isWithin(inner: Shape, outer: Shape): boolean {
  if (!overlap(inner.box, outer.box)) return false;
  if (!inner.edges.every((edge) => samples(edge, outer).every((point) => covers(outer, point)))) return false;
  // An outline may lie inside and still run round a hole.
  const isInterior = (point: Position): boolean =>
    covers(inner, point) && !inner.edges.some((edge) => touches(edge, point));
  const holes = outer.polygons.flatMap((polygon) => polygon.slice(1));
  return !holes.some((hole) => hole.slice(1).some((end, i) => samples([hole[i], end], inner).some(isInterior)));
}
