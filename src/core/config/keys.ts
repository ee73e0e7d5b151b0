import { z } from "zod";
import { configSchema } from "./config";

export type FieldPath = readonly (string | number)[];
type Schema = z.core.$ZodType;

/** The keys that the object at `path` can have; none where the user chooses the names. */
export function knownKeys(path: FieldPath): string[] {
  const objects = schemasAt(path).filter((schema) => schema instanceof z.ZodObject);
  return [...new Set(objects.flatMap((schema) => Object.keys(schema.shape)))];
}

/** Turns a snake_case key into the schema's spelling. Names that the user chose stay as they are written. */
export function canonicalKey(parent: FieldPath, key: string): string {
  const camel = key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return camel !== key && knownKeys(parent).includes(camel) ? camel : key;
}

/** Whether null at `path` means "not set", as opposed to being a value inside free-form data. */
export function isSetting(parent: FieldPath, key: string): boolean {
  return knownKeys(parent).includes(key);
}

export function formatPath(path: FieldPath): string {
  const parts = path.map((part) =>
    typeof part === "string" && /^[\w$-]+$/.test(part) ? `.${part}` : `[${JSON.stringify(part)}]`,
  );
  return parts.join("").replace(/^\./, "");
}

function schemasAt(path: FieldPath): Schema[] {
  return path.reduce<Schema[]>(
    (schemas, key) => schemas.flatMap((schema) => child(schema, key)).flatMap(alternatives),
    [configSchema],
  );
}

function child(schema: Schema, key: string | number): Schema[] {
  if (schema instanceof z.ZodRecord) return [schema.valueType];
  if (schema instanceof z.ZodArray) return [schema.element];
  if (schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key)) return [schema.shape[key] as Schema];
  return [];
}

function alternatives(schema: Schema): Schema[] {
  const { def } = schema._zod;
  if ("innerType" in def) return alternatives(def.innerType as Schema);
  if (schema instanceof z.ZodPipe) return alternatives(schema.in);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(alternatives);
  return [schema];
}
