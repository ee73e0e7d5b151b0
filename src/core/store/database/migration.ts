import { AssayError } from "../../../base/errors";
import type { Database } from "./connection";

/** Applies the missing steps in one transaction, so a failure leaves the database as it was. */
export function migrate(db: Database, steps: readonly string[]): void {
  if (supportedVersion(db, steps) === steps.length) return;
  // A step that rebuilds a table must not set off cascading deletes.
  db.pragma("foreign_keys = OFF");
  try {
    db.transaction(() => {
      for (const step of steps.slice(supportedVersion(db, steps))) db.exec(step);
      if (db.prepare("PRAGMA foreign_key_check").get() !== undefined) {
        throw new AssayError("store.migration", `Upgrading ${db.name} would break references between its records.`, {
          remedy: "It was left unchanged. Go back to the previous version of Assay, and report this.",
        });
      }
      db.pragma(`user_version = ${steps.length}`);
    }).immediate();
  } finally {
    db.pragma("foreign_keys = ON");
  }
}

/** The schema version. Throws for one that these steps do not reach. */
export function supportedVersion(db: Database, steps: readonly string[]): number {
  const version = db.pragma("user_version", { simple: true }) as number;
  if (version <= steps.length) return version;
  throw new AssayError(
    "store.newer",
    `${db.name} was written by a newer version of Assay (schema ${version}; this version reads up to ${steps.length}).`,
    { remedy: "It was left unchanged. Update Assay to open it." },
  );
}
