export * from "./aggregations";
export * from "./bitsets";
export * from "./scoring";
