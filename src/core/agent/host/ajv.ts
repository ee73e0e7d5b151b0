// Ajv is CommonJS, so the build needs a module of ours to load it late.
export { Ajv } from "ajv";
export { Ajv2020 } from "ajv/dist/2020.js";
