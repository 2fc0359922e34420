// SPDX-License-Identifier: GPL-2.0-or-later
import js from "@eslint/js";
import globals from "globals";

export default [
	js.configs.recommended,
	{
		languageOptions: { globals: globals.browser },
		rules: {
			eqeqeq: "error",
			"no-eval": "error",
			"no-var": "error",
			"prefer-const": "error",
			// Names from a profile must stay text.
			"no-restricted-properties": [
				"error",
				...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
					property,
				})),
			],
		},
	},
	{ files: ["tests/**/*.cjs"], languageOptions: { globals: globals.node } },
];
