import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { AssayError } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import { parseWebUrl } from "./url";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
const MAX_BYTES = 2_000_000;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface Network {
  resolve(hostname: string): Promise<string[]>;
  isPublic(address: string): boolean;
  /** What is left out here comes from `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. */
  proxy: { httpProxy?: string; httpsProxy?: string; noProxy?: string };
}

export interface Download {
  /** After redirects. */
  url: URL;
  contentType: string;
  bytes: Buffer;
  complete: boolean;
}

const systemNetwork: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  isPublic: isPublicAddress,
  proxy: {},
};

/** Each step of a redirect is checked before anything is sent to it. */
export async function download(start: URL, signal: AbortSignal, overrides: Partial<Network>): Promise<Download> {
  const network = { ...systemNetwork, ...overrides };
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const addresses = await publicAddresses(url, network, signal);
    const dispatcher = new EnvHttpProxyAgent({ ...network.proxy, connect: { lookup: pinnedTo(addresses) } });
    try {
      const headers = { "user-agent": "assay", accept: "text/markdown, text/html, text/*, */*;q=0.5" };
      const response = await fetch(url, { dispatcher, headers, redirect: "manual", signal });
      const location = REDIRECTS.has(response.status) ? response.headers.get("location") : null;
      if (location === null) return await read(url, response);
      url = parseWebUrl(location, url);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new AssayError("tool.web", `${start.href} redirects more than ${MAX_REDIRECTS} times.`, {
    remedy: "Try another page.",
  });
}

async function publicAddresses(url: URL, network: Network, signal: AbortSignal): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const addresses = isIP(host) ? [host] : await abortable(network.resolve(host), signal);
  if (addresses.length > 0 && addresses.every((address) => network.isPublic(address))) return addresses;
  throw new AssayError("tool.not-public", `${url.host} is a local or private address.`, {
    remedy: "web_fetch reads only public pages. Ask the user for what you need from this one.",
  });
}

/** A second lookup could give another answer than the one that was checked. */
function pinnedTo(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, options, answer) =>
    options.all ? answer(null, all) : answer(null, all[0]?.address ?? "", all[0]?.family);
}

async function read(url: URL, response: Response): Promise<Download> {
  if (!response.ok) {
    throw new AssayError("tool.web", `${url.href} answered with HTTP ${response.status}.`, {
      remedy: "Check the address, or try another page.",
    });
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Counted after decompression.
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) break;
  }
  const bytes = Buffer.concat(chunks, Math.min(size, MAX_BYTES));
  return { url, contentType: response.headers.get("content-type") ?? "", bytes, complete: size <= MAX_BYTES };
}

/** Whether an IP address is on the internet: not this machine, a private or link-local network, or a reserved range. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // On a network without IPv4, every IPv4 site has such an address.
  if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(12).join("."));
  return address.match(GLOBAL_UNICAST) && address.range() === "unicast";
}
