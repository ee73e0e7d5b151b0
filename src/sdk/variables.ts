// What the editor needs to read and show a live kernel's variables. It is not part of the package's public API.
export { LANGUAGE_NAMES } from "../protocol/environment";
export { fenced } from "../base/text";
export { completionsAt, hoverAt, signatureAt } from "../core/variables/completion";
export { listContents, listVariables } from "../core/variables/inspection";
export { readWindow, releaseTables, summarizeColumn } from "../core/variables/table-reading";
export { summaryQuerySchema, windowQuerySchema } from "../protocol/table";
