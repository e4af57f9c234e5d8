export * from "./aggregations";
export * from "./bitsets";
export * from "./lexicon";
export * from "./metrics";
export * from "./phrases";
export * from "./scoring";
export * from "./segment";
export * from "./spelling";
