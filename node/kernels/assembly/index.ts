export * from "./aggregations";
export * from "./bitsets";
export * from "./scoring";
export * from "./metrics";
export * from "./segment";
export * from "./spelling";
