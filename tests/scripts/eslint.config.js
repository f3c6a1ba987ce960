import js from "@eslint/js";

const beyondTheLoader = (selector) => ({ selector, message: "browser/modules.py joins only named imports and exported declarations." });

export default [
  js.configs.recommended,
  {
    rules: {
      complexity: ["error", 20],
      eqeqeq: "error",
      "no-empty": ["error", { allowEmptyCatch: true }],
      "no-undef": "off", // tsc knows the browser's names
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error", // it would outlive its module's block
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-syntax": [
        "error",
        beyondTheLoader("ExportDefaultDeclaration, ExportAllDeclaration, ExportSpecifier"),
        beyondTheLoader("ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression"),
      ],
    },
  },
];
