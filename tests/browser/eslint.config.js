import js from "@eslint/js";
import globals from "globals";

const markup = "Text enters the page as text nodes only; build elements with dom.js.";

export default [
  { ignores: ["web/page/vendor"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["web/site/workers/**"], languageOptions: { globals: globals.worker } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["web/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]", message: markup },
        { selector: "MemberExpression[property.name='insertAdjacentHTML']", message: markup },
      ],
    },
  },
];
