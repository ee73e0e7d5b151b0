import { AssayError } from "../../../base/errors";

export function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const subject = base ? `${base.href} redirects to something that` : "That";
  throw new AssayError("tool.web", `${subject} is not the address of a public page.`, {
    remedy: "web_fetch takes an http:// or https:// URL without a user name or password.",
  });
}
