// The product as it ships. Tests take the SDK from here, never from src/: a bundle can break where its source works.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, holdDist } from "../../scripts/dist.mjs";

await holdDist();

export const CLI = join(DIST, "cli.js");
/** For a script that a test writes. */
export const SDK_URL = pathToFileURL(join(DIST, "sdk.js")).href;

export const sdk: typeof import("../../src/sdk/index") = await import(SDK_URL);
export const { Assay, AssayError, ConfigLoadError, RunError } = sdk;

export const internals: typeof import("./internals") = await import(pathToFileURL(join(DIST, "internals.js")).href);
