import { aggregateMetricDouble } from "./aggregate-metric.js";
import { binary } from "./binary.js";
import { boolean } from "./boolean.js";
import { completion } from "./completion.js";
import { constantKeyword } from "./constant-keyword.js";
import { date, dateNanos } from "./date.js";
import type { FieldKind } from "./field-kind.js";
import { flattened } from "./flattened.js";
import { double, float, halfFloat, scaledFloat } from "./float.js";
import { geoPoint } from "./geo-point.js";
import { geoShape } from "./geo-shape.js";
import { histogram } from "./histogram.js";
import { byte, integer, long, short, unsignedLong } from "./integer.js";
import { ip } from "./ip.js";
import { join } from "./join.js";
import { keyword, wildcard } from "./keyword.js";
import { dateRange, doubleRange, floatRange, integerRange, ipRange, longRange } from "./range.js";
import { rankFeature, rankFeatures } from "./rank-feature.js";
import { searchAsYouType } from "./search-as-you-type.js";
import { matchOnlyText, text } from "./text.js";
import { tokenCount } from "./token-count.js";
import { version } from "./version.js";

/** Every type that holds values of its own; `object`, `nested` and `alias` do not. */
export const FIELD_KINDS: ReadonlyMap<string, FieldKind> = new Map([
  ["text", text],
  ["match_only_text", matchOnlyText],
  ["search_as_you_type", searchAsYouType],
  ["completion", completion],
  ["keyword", keyword],
  ["constant_keyword", constantKeyword],
  ["version", version],
  ["flattened", flattened],
  ["flat_object", flattened],
  ["wildcard", wildcard],
  ["byte", byte],
  ["short", short],
  ["integer", integer],
  ["long", long],
  ["unsigned_long", unsignedLong],
  ["token_count", tokenCount],
  ["double", double],
  ["float", float],
  ["half_float", halfFloat],
  ["scaled_float", scaledFloat],
  ["date", date],
  ["date_nanos", dateNanos],
  ["boolean", boolean],
  ["ip", ip],
  ["binary", binary],
  ["aggregate_metric_double", aggregateMetricDouble],
  ["join", join],
  ["histogram", histogram],
  ["rank_feature", rankFeature],
  ["rank_features", rankFeatures],
  ["geo_point", geoPoint],
  ["geo_shape", geoShape],
  ["integer_range", integerRange],
  ["long_range", longRange],
  ["float_range", floatRange],
  ["double_range", doubleRange],
  ["date_range", dateRange],
  ["ip_range", ipRange],
]);
