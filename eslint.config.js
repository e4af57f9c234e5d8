import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["dist", "data"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.ts"], extends: [ts.configs.recommended] },
  {
    files: ["node/**/*.ts", "operator/**/*.ts"],
    ignores: ["node/kernels/assembly/**"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  // AssemblyScript has real 64-bit integer literals.
  { files: ["node/kernels/assembly/**"], rules: { "no-loss-of-precision": "off" } },
  { files: ["test/**"], languageOptions: { globals: globals.jest } },
);
