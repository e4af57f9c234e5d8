/** What gives the value of one function of a `function_score` query. Plain data. */
import type { Json } from "../../base/json.js";
import type { Script } from "../../script/script.js";
import type { DecayShape } from "../scripts/decay.js";

export type ScoreSource =
  | { readonly kind: "script_score"; readonly script: Script }
  | { readonly kind: "random_score"; readonly seed?: number; readonly field?: string }
  | {
      readonly kind: "field_value_factor";
      readonly field: string;
      readonly factor: number;
      readonly modifier: string;
      readonly missing?: number;
    }
  | {
      readonly kind: "decay";
      readonly shape: DecayShape;
      readonly field: string;
      readonly origin?: Json;
      readonly scale: string;
      readonly offset: string;
      readonly decay: number;
      readonly mode: "min" | "max" | "avg" | "sum" | "median";
    };
