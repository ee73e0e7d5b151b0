// What the CLI needs beside the Workbench. It is not part of the package's public API.
export { version as VERSION } from "../../package.json";
export { assayHome } from "../core/config/home";
export { decode, detectFormat } from "../base/encoding";
export { AssayError, codeOf, messageOf } from "../base/errors";
export { endpointOf } from "../core/models/endpoint";
export { adoptSessions } from "../core/store/location/data-folder";
export { McpServers } from "../core/tools/mcp/servers";
export { textOf } from "../protocol/message";
export { abortable, Turnstile } from "../base/waiting";
