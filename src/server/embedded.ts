import { PassThrough } from "node:stream";
import { assayHome } from "../base/home";
import { Client, type ClientOptions } from "../client/client";
import { loadConfig } from "../core/config/load";
import { Core, type CoreOptions } from "../core/core";
import { adoptSessions } from "../core/store/location/data-folder";
import { Assay } from "../sdk/assay";
import { serve } from "./serve";

export interface Embedded {
  client: Client;
  /** The SDK on the same sessions. Closing it ends the server's work. */
  assay: Assay;
}

/** Starts a server in this process, and connects to it. The two share no object: they exchange bytes, as over a socket. */
export async function openEmbedded(
  { fetch, ...options }: ClientOptions & Pick<CoreOptions, "fetch">,
  open = (given: CoreOptions): Promise<Core> => Core.open({ ...given, log: options.log, fetch }),
): Promise<Embedded> {
  const [toServer, toClient] = [new PassThrough(), new PassThrough()];
  const assay = serve({ input: toServer, output: toClient }, open);
  return { client: await Client.connect({ input: toClient, output: toServer }, options), assay: await assay };
}

/** Rejects with what is wrong with the default config file. It needs no workspace, so it works when none can open. */
export async function checkConfigFile(): Promise<void> {
  await loadConfig(undefined);
}

/** Gives a workspace the sessions of its earlier path. No server may have it open meanwhile. */
export function adoptWorkspace(workspace: string, from: string): ReturnType<typeof adoptSessions> {
  return adoptSessions({ home: assayHome(), workspace, from });
}
