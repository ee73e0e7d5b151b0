// Loaded at the first request. undici is CommonJS: in the bundle, its names can be reached only by a static import.
export { Agent, EnvHttpProxyAgent, fetch } from "undici";
