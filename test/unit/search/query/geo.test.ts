import type { Json } from "../../../../node/base/json.js";
import { arcDistance } from "../../../../node/mapping/geo/distance.js";
import { buildShard } from "../../../support/build-shard.js";
import { fetchHits } from "../../../support/fetch-hits.js";
import { idsOf, refusal, scoresOf } from "../../../support/query-shard.js";
import { Random } from "../../../support/random.js";

const shardOf = (type: string, values: readonly Json[]) =>
  buildShard({ mapping: { properties: { g: { type } } }, segments: [values.map((g) => ({ g }))] });

test("areas hold the points that plain comparisons find", () => {
  const random = new Random(3);
  const point = () => ({ lat: random.int(-90, 90), lon: random.int(-180, 180) });
  const documents = Array.from({ length: 500 }, () => Array.from({ length: random.int(0, 2) }, point));
  const shard = shardOf("geo_point", documents);
  const where = (holds: (at: ReturnType<typeof point>) => boolean) =>
    documents.flatMap((points, id) => (points.some(holds) ? id : []));
  for (let round = 0; round < 15; round++) {
    const [a, b, meters] = [point(), point(), random.int(1, 9_000_000)];
    expect(idsOf(shard, { geo_distance: { g: a, distance: `${meters / 1000}km` } })).toEqual(
      where((at) => arcDistance(a, at) <= meters),
    );
    const [top, bottom, left, right] = [Math.max(a.lat, b.lat), Math.min(a.lat, b.lat), a.lon, b.lon];
    const inBox = where(
      ({ lat, lon }) =>
        lat <= top && lat >= bottom && (left <= right ? lon >= left && lon <= right : lon >= left || lon <= right),
    );
    expect(idsOf(shard, { geo_bounding_box: { g: { top, bottom, left, right } } })).toEqual(inBox);
    expect(idsOf(shard, { geo_shape: { g: { shape: `BBOX (${left}, ${right}, ${top}, ${bottom})` } } })).toEqual(inBox);
  }
  const triangle = { geo_polygon: { g: { points: ["0,0", "0,80.5", "80.5,0"] } } };
  expect(idsOf(shard, triangle)).toEqual(where(({ lat, lon }) => lat >= 0 && lon >= 0 && lat + lon <= 80));
});

test("points are shown as written or as stored, and score by distance", () => {
  const shard = shardOf("geo_point", ["41.12,-71.34"]);
  const fieldsOf = (body: object): Json => fetchHits(shard, body)[0].fields.g;
  expect(fieldsOf({ fields: [{ field: "g", format: "wkt" }] })).toEqual(["POINT (-71.34 41.12)"]);
  expect(fieldsOf({ docvalue_fields: ["g"] })).toEqual(["41.1199999647215, -71.34000004269183"]);
  const scores = scoresOf(shard, { distance_feature: { field: "g", origin: [-71.34, 42.12], pivot: "111.195km" } });
  expect(scores[0]).toBeCloseTo(0.5, 5);
  expect(() => idsOf(shard, { term: { g: "1,2" } })).toThrow(refusal("use dedicated geometry queries"));
});

test.each([
  ["intersects", "BBOX (4.5, 5.5, 5.5, 4.5)", [0, 2, 4]],
  ["disjoint", "BBOX (4.5, 5.5, 5.5, 4.5)", [1, 3]],
  ["within", "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))", [0, 1, 4]],
  ["within", "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (4 4, 6 4, 6 6, 4 6, 4 4))", [1]],
  ["contains", "LINESTRING (1 5, 9 5)", [0, 2]],
  ["contains", "POINT (20 20)", [3]],
])("shapes that are %s %s", (relation, shape, ids) => {
  const circle = Array.from({ length: 1000 }, (_, i) => [5 + Math.cos(i / 160), 5 + Math.sin(i / 160)]);
  const shard = shardOf("geo_shape", [
    {
      type: "envelope",
      coordinates: [
        [0, 10],
        [10, 0],
      ],
    },
    "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (4 4, 6 4, 6 6, 4 6, 4 4))",
    "LINESTRING (-5 5, 15 5)",
    ["POINT (1 1)", "POINT (20 20)"],
    { type: "polygon", coordinates: [[...circle, circle[0]]] },
  ]);
  expect(idsOf(shard, { geo_shape: { g: { shape, relation } } })).toEqual(ids);
});
