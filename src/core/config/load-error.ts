import { AssayError } from "../../base/errors";

/** The config file cannot be read, or says something that Assay cannot use. */
export class ConfigLoadError extends AssayError {
  /** The file's absolute path. */
  readonly path: string;

  constructor(path: string, problem: string, options: { remedy?: string; cause?: unknown } = {}) {
    super("config.load", problem, options);
    this.name = "ConfigLoadError";
    this.path = path;
  }
}
