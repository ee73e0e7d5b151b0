// What tests need of the build beyond the public SDK. This is built beside the SDK, and shares its files, so a class
// is the same one in both. Neither package holds the result.
export { Client } from "../../src/client/client";
export { followConversation } from "../../src/client/conversation";
export { Core } from "../../src/core/core";
export { openEmbedded } from "../../src/server/embedded";

/** The bundle's own copy, for a test that stands in for the service. */
export const loadModal = () => import("modal");
