import type { ErrorObject, ValidateFunction } from "ajv";
import { AssayError, messageOf } from "../../../base/errors";
import type { JsonSchema, OutputCheck } from "../assignment";

const REASONS = 10;
const OPTIONS = { strict: false, allErrors: true, validateFormats: false, logger: false } as const;

export async function compileSchema(given: JsonSchema): Promise<OutputCheck> {
  const schema = typeof given === "object" ? { ...given, $schema: undefined, $async: undefined } : given;
  const validate = await validatorOf(schema);
  return (output) => (validate(output) ? null : (validate.errors ?? []).slice(0, REASONS).map(describe).join(", "));
}

/** Schemas seldom name their draft, so one is read as 2020-12, which pydantic writes, or failing that as draft 7. */
async function validatorOf(schema: JsonSchema): Promise<ValidateFunction> {
  const { Ajv, Ajv2020 } = await import("./ajv");
  try {
    return new Ajv2020(OPTIONS).compile(schema);
  } catch {
    try {
      return new Ajv(OPTIONS).compile(schema);
    } catch (error) {
      throw new AssayError("usage.host", `The output_schema is not a valid JSON Schema: ${messageOf(error)}.`, {
        remedy: "Repair it, or leave it out.",
      });
    }
  }
}

/** Ajv's messages leave out the property that is too many, and the values that are allowed. */
function describe({ instancePath, message = "is not valid", params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  return `output${instancePath} ${message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
}
