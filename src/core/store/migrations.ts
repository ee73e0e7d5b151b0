import { checkpointsSchema } from "./schema/checkpoints";
import { conversationsSchema } from "./schema/conversations";
import { provenanceSchema } from "./schema/provenance";

/** Step N takes a database from schema version N to N + 1. A released step never changes: add another. */
export const MIGRATIONS: readonly string[] = [conversationsSchema + provenanceSchema + checkpointsSchema];
