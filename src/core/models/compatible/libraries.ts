// Loaded at the first request. undici is CommonJS: in the bundle, its names can be reached only by a static import.
export { default as Client } from "openai";
export { _iterSSEMessages as serverSentEvents } from "openai/core/streaming";
export { Agent, EnvHttpProxyAgent, fetch } from "undici";
