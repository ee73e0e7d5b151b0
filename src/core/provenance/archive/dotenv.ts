// A `.env` holds passwords, and a short one can be found from its hash. So these hashes are keyed, and the key stays in
// the workspace's store: no record or export holds it.
import { createHmac, randomBytes } from "node:crypto";
import type { Input } from "../../store/schema/trace";
import type { Archive } from "./archive";

export const DOTENV = ".env";
const KEY_SETTING = "provenance.dotenv-key";

export function isDotenv(label: string): boolean {
  return /(^|[\\/])(\.env\.[^\\/]*|[^\\/]*\.env)$/.test(label);
}

/** Stands for a value, or for its absence. */
export function conceal(archive: Archive, value: string | undefined): Required<Pick<Input, "sha256" | "keyId">> {
  const key = keyOf(archive);
  const hash = (text: string): string => createHmac("sha256", key).update(text).digest("hex");
  return { sha256: hash(value === undefined ? "unset" : `=${value}`), keyId: hash("id").slice(0, 12) };
}

/** Makes the hashes of another store comparable with this one's. */
export function shareKey(archive: Archive, other: Archive): void {
  other.store.settings.set(KEY_SETTING, keyOf(archive));
}

function keyOf({ store }: Archive): string {
  const stored = (): unknown => store.settings.get(KEY_SETTING);
  if (stored() === undefined) {
    store.write(() => store.settings.set(KEY_SETTING, stored() ?? randomBytes(32).toString("hex")));
  }
  return String(stored());
}
