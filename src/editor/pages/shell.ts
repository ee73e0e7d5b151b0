import { randomBytes } from "node:crypto";
import { escapeHtml } from "../../base/text";

export interface Shell {
  /** The page's entry in src/webview/pages, without its ending. */
  name: string;
  title: string;
  /** The address of dist/webview, as the page reaches it. */
  baseUrl: string;
  /** What names that address in a content security policy. */
  cspSource: string;
}

/**
 * The document around a page. Only the page's own script runs, and nothing can reach the network.
 * Inline styles are allowed because KaTeX and the chart libraries lay out with them.
 */
export function pageShell({ name, title, baseUrl, cspSource }: Shell): string {
  const nonce = randomBytes(16).toString("hex");
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${cspSource} 'unsafe-inline'`,
    `font-src ${cspSource}`,
    "img-src data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${escapeHtml(policy)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${escapeHtml(title)}</title>
    <link rel="stylesheet" href="${escapeHtml(`${baseUrl}/${name}.css`)}">
  </head>
  <body>
    <div id="root"></div>
    <script type="module" nonce="${nonce}" src="${escapeHtml(`${baseUrl}/${name}.js`)}"></script>
  </body>
</html>`;
}
