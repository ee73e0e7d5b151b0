import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", ".cache", ".toolchain", ".vscode-test"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "no-restricted-syntax": [
        "error",
        {
          selector: "NewExpression[callee.name='AssayError']:not(:has(Property[key.name='remedy']))",
          message: "Say what to do next: give the error a remedy.",
        },
      ],
    },
  },
  {
    files: ["{test,bench,stress,scripts}/**/*.{ts,tsx}"],
    extends: [tseslint.configs.recommended],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: "fc.assert gives a promise: await it, or the test passes without it.",
        },
      ],
    },
  },
  {
    files: ["{test,bench,stress}/**/*.ts"],
    ignores: ["test/support/internals.ts"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          patterns: [
            { regex: "/src/sdk/index$", allowTypeImports: true, message: "Take the SDK from test/support/built.ts." },
          ],
        },
      ],
    },
  },
  {
    files: ["test/**/*.ts"],
    ignores: ["test/support/waiting.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        { name: "node:events", importNames: ["once"], message: "Wait with a deadline: see test/support/waiting.ts." },
      ],
    },
  },
  {
    // VS Code declares Disposable, TreeItem and the like as classes, but takes any object of their shape.
    files: ["src/editor/**/*.ts"],
    rules: { "@typescript-eslint/no-unsafe-class-instance-assignment": "off" },
  },
);
