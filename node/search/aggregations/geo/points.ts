import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { checkPoint, parsePoint } from "../../../mapping/geo/parse-point.js";
import { decodePoint, type GeoPoint } from "../../../mapping/geo/point.js";
import { ColumnValues } from "../../fetch/column-values.js";
import type { DocAddress } from "../../shard-reader.js";
import type { ShardJob } from "../shard-job.js";

export interface PointParams {
  readonly field: string;
  readonly missingPoint?: GeoPoint;
}

export function parsePointParams(fields: JsonFields): PointParams {
  const field = fields.string("field");
  if (field === undefined) throw illegalArgument("Required one of fields [field], but none were specified. ");
  const missing = fields.any("missing");
  return { field, missingPoint: missing === undefined ? undefined : checkPoint(parsePoint(missing), "missing") };
}

export function documentPoints(
  job: ShardJob,
  { field, missingPoint }: PointParams,
  typeName: string,
): (address: DocAddress) => readonly GeoPoint[] {
  const { reader } = job.context;
  const type = reader.mapping.field(field);
  const otherwise = missingPoint ? [missingPoint] : [];
  if (!type) return () => otherwise;
  if (type.type !== "geo_point") {
    throw illegalArgument(`Field [${field}] of type [${type.type}] is not supported for aggregation [${typeName}]`);
  }
  if (!type.aggregatable) {
    throw illegalArgument(
      `Can't load fielddata on [${field}] of type [geo_point]: the field has no doc values to aggregate on`,
    );
  }
  const column = new ColumnValues(reader, type.path);
  return (address) => {
    const stored = column.numbers(address);
    return stored.length > 0 ? stored.map(decodePoint) : otherwise;
  };
}
