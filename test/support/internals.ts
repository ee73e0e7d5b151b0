// What tests need of the build beyond the public SDK. This is built beside the SDK, and shares its files, so a class
// is the same one in both. Neither package holds the result.
export { Workbench } from "../../src/sdk/workbench";
