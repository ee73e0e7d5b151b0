import { checkpointsSchema } from "./checkpoints";
import { conversationsSchema } from "./conversations";
import { findingsSchema } from "./findings";
import { graphSchema } from "./graph";
import { provenanceSchema } from "./provenance";
import { receivedSchema } from "./received";
import { refreshesSchema } from "./refreshes";

/** Step N takes a database from schema version N to N + 1. A released step never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  conversationsSchema + provenanceSchema + checkpointsSchema,
  graphSchema + findingsSchema + refreshesSchema + receivedSchema,
];
