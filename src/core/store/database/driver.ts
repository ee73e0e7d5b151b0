import { AssayError, messageOf } from "../../../base/errors";
import { loadBetterSqlite } from "./better-sqlite";
import type { Database, Driver } from "./connection";
import { loadNodeSqlite } from "./node-sqlite";

/** In order of preference. The first is an addon, which needs glibc 2.34 on Linux; the second is part of Node. */
const DRIVERS = { "better-sqlite3": loadBetterSqlite, "node:sqlite": loadNodeSqlite };

let loaded: { name: string; driver: Driver } | undefined;

/** The one place that makes a SQLite connection. */
export function connect(file: string, busyTimeoutMs: number): Database {
  return (loaded ??= load()).driver(file, busyTimeoutMs);
}

export function driverName(): string {
  return (loaded ??= load()).name;
}

function load(): { name: string; driver: Driver } {
  const wanted = process.env.ASSAY_SQLITE ?? "";
  const candidates = Object.entries(DRIVERS).filter(([name]) => wanted === "" || wanted === name);
  if (candidates.length === 0) {
    throw new AssayError("store.driver", `ASSAY_SQLITE names an unknown driver, "${wanted}".`, {
      remedy: `Unset it, or set it to ${Object.keys(DRIVERS).join(" or ")}.`,
    });
  }
  const failures: string[] = [];
  for (const [name, loadDriver] of candidates) {
    try {
      return { name, driver: loadDriver() };
    } catch (error) {
      failures.push(`${name}: ${messageOf(error).split("\n")[0] ?? ""}`);
    }
  }
  throw new AssayError("store.driver", `SQLite could not be loaded (${failures.join("; ")}).`, {
    remedy:
      wanted === ""
        ? "Run Assay on Node 22.16 or later, or in VS Code 1.106 or later: they have SQLite built in."
        : "Unset ASSAY_SQLITE, so that Assay can try its other driver.",
  });
}
