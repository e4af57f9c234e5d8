export default {
  roots: ["test/unit", "test/system"],
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022", parser: { syntax: "typescript" } } }] },
  // Globals are looked up through the sandbox, which makes hot loops many times slower unless they are passed in.
  sandboxInjectedGlobals: ["Math", "Number"],
  testTimeout: 120_000,
};
