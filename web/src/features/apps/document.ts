import fontAddress from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import theme from "@/styles.css?raw";
import forms from "./kit/forms.js?raw";
import kit from "./kit/kit.css?raw";
import sdk from "./kit/sdk.js?raw";
import type { Setting } from "./protocol";

/** The design system's own values, so that the kit cannot drift from it. */
const tokens = theme.match(/--(color|font|shadow)-[a-z-]+:[^;]+;/g)?.join("") ?? "";

const quote = (text: string) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;

/** An app's page as a whole document, with the kit and the SDK before it. */
export function documentFor(page: string, setting: Setting): string {
  const attributes = [
    `lang=${quote(setting.language)}`,
    `data-theme=${quote(document.documentElement.dataset.theme ?? "")}`,
    `data-setting=${quote(JSON.stringify(setting))}`,
  ];
  // The blocks keep the kit's names from clashing with the page's.
  return `<!doctype html><html ${attributes.join(" ")}><meta charset="utf-8">
<style>:root{${tokens}}${kit}</style>
<script>"use strict";{${sdk}}{${forms}}</script>
<body>${page}`;
}

/** A page cannot fetch the font, so the host does. */
export async function loadFont(): Promise<ArrayBuffer> {
  return (await fetch(fontAddress)).arrayBuffer();
}
