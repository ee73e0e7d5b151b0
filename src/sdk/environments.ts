import type { Core } from "../core/core";
import type { Environment } from "../protocol/environment";
import { checkText, DEFAULT_SESSION_KEY, sessionKeyOf, type SessionOption } from "./options";

export class EnvironmentsApi {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /** Nearest first. The list is cached unless `refresh` is given. */
  async list(options: { refresh?: boolean } = {}): Promise<Environment[]> {
    return structuredClone(await this.#core.services.environments.list(options));
  }

  /**
   * Takes effect at the next cell. With a `sessionKey` it is that session's own choice; without, the workspace's,
   * which holds for the default session and for all that have made none. An R environment changes only R.
   */
  async use(nameOrPath: string, options: SessionOption = {}): Promise<Environment> {
    checkText(nameOrPath, "The environment");
    const { sessions, selection, services } = this.#core;
    const environment = await services.environments.resolve(nameOrPath);
    if (options.sessionKey === undefined) {
      selection.choose(environment);
      const followed = sessions.get(DEFAULT_SESSION_KEY).selection;
      followed.set({ ...followed.own, [environment.language]: null });
      for (const session of sessions.open) if (session.selection !== followed) session.selection.announce();
    } else sessions.get(sessionKeyOf(options)).selection.choose(environment);
    return { ...environment };
  }
}
