import { build } from "esbuild";
import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, relative } from "node:path";
import { chromium, type Page } from "playwright-core";
import { pagesBuild } from "../../scripts/bundles.mjs";
import { findChromium } from "../../scripts/setup/programs.mjs";
import { pageShell } from "../../src/editor/pages/shell";
import COLOURS from "./page-colours.json";
import { REPOSITORY } from "./toolchain";
import { eventually, once } from "./waiting";

/** VS Code's default themes, in the order of the columns of page-colours.json, which holds their colours. */
export const THEMES = ["light", "dark", "high-contrast", "high-contrast-light"] as const;

export { assertAccessible } from "./accessibility";

export interface PageOptions {
  theme?: (typeof THEMES)[number];
  width?: number;
  height?: number;
}

type Message = { type: string };

const CONTENT_TYPES: Record<string, string> = { ".js": "text/javascript", ".css": "text/css" };

/** The editor's side of a page: it records what is posted, and keeps the saved state over a reload. */
const EDITOR_API = `
  window.posted = [];
  window.acquireVsCodeApi = () => ({
    postMessage: (message) => posted.push(JSON.parse(JSON.stringify(message))),
    getState: () => JSON.parse(sessionStorage.state ?? "null") ?? undefined,
    setState: (state) => (sessionStorage.state = JSON.stringify(state)),
  });`;

let stage: Awaited<ReturnType<typeof setUp>>;
const opened: OpenPage<unknown, Message>[] = [];

before(async () => {
  stage = await setUp();
});
afterEach(async () => {
  const pages = opened.splice(0);
  for (const { page } of pages) await page.close();
  assert.deepEqual(
    pages.flatMap(({ errors }) => errors),
    [],
  );
});
after(() => stage?.close());

/** A page of src/webview/pages in Chromium, built and framed as in the editor. It fails its test if it throws. */
export async function openPage<Incoming, Outgoing extends Message>(name: string, options: PageOptions = {}) {
  const { context, origin } = stage;
  const { theme = "dark", width = 420, height = 800 } = options;
  const page = await context.newPage();
  await page.setViewportSize({ width, height });
  const open = new OpenPage<Incoming, Outgoing>(page);
  opened.push(open);

  await page.goto(`${origin}/page/${name}/${theme}`);
  return open;
}

export class OpenPage<Incoming, Outgoing extends Message> {
  readonly errors: string[] = [];
  /** The addresses that the page has loaded. */
  readonly loaded: string[] = [];

  constructor(readonly page: Page) {
    page.on("pageerror", (error) => this.errors.push(error.stack ?? error.message));
    page.on("response", (response) => this.loaded.push(response.url()));
  }

  /** Delivers messages from the host, and waits until they are drawn. */
  async send(...messages: Incoming[]) {
    await this.page.evaluate(async (json) => {
      for (const data of JSON.parse(json)) dispatchEvent(new MessageEvent("message", { data }));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    }, JSON.stringify(messages));
  }

  /** Takes what the page has posted since the last look, leaving out its news of loading, of focus and of what it shows. */
  async posted() {
    const messages = await this.page.evaluate<Outgoing[]>("posted.splice(0)");
    return messages.filter(({ type }) => !["ready", "focus", "watch-artifacts"].includes(type));
  }

  /** Waits for a message of this type, and takes it with all before it. */
  async next<Type extends Outgoing["type"]>(type: Type) {
    const take = `posted.splice(0, posted.findIndex(({ type }) => type === ${JSON.stringify(type)}) + 1).at(-1)`;
    return eventually(() => this.page.evaluate<(Outgoing & { type: Type }) | undefined>(take), `the message ${type}`);
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }
}

async function setUp() {
  const [{ outputFiles = [] }, browser] = await Promise.all([
    build({ ...pagesBuild, write: false, minify: false }),
    chromium.launch({ executablePath: findChromium() }),
  ]);
  const root = join(REPOSITORY, pagesBuild.outdir);
  const files = new Map(
    outputFiles.map((file) => [`/${relative(root, file.path).replaceAll("\\", "/")}`, file.contents]),
  );
  const server = createServer((request, response) => {
    const [url = ""] = request.url!.split("?");
    const [, name, theme] = /^\/page\/(.+)\/(.+)$/.exec(url) ?? [];
    const type = name ? "text/html" : (CONTENT_TYPES[extname(url)] ?? "application/octet-stream");
    const body =
      name && theme
        ? themed(pageShell({ name, title: name, baseUrl: "", cspSource: "'self'" }), theme)
        : files.get(url);
    response.writeHead(body ? 200 : 404, { "content-type": type, "cache-control": "max-age=3600" }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const context = await browser.newContext();
  await context.addInitScript(EDITOR_API);
  return {
    context,
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Adds what VS Code adds to a page: the theme's variables and class. */
function themed(html: string, theme: string) {
  const column = THEMES.findIndex((name) => name === theme);
  const colours = Object.entries(COLOURS).map(([name, values]) =>
    values[column] ? `--vscode-${name}: ${values[column]};` : "",
  );
  const style = `html {
    ${colours.join("")}
    --vscode-font-family: system-ui, sans-serif; --vscode-font-size: 13px; --vscode-editor-font-family: monospace;
    background: var(--vscode-sideBar-background);
  }`;
  const classes = `vscode-reduce-motion vscode-${theme}${theme === "high-contrast-light" ? " vscode-high-contrast" : ""}`;
  return html.replace("</head>", `<style>${style}</style></head>`).replace("<body>", `<body class="${classes}">`);
}
