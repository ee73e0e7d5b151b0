import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import type { Environment, Selection } from "../../protocol/environment";
import { rootAgentId } from "../../base/root-agent";
import type { Services } from "../agent/tree/services";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { EnvironmentChoice } from "../execution/kernel-slot";
import type { GenerationTable } from "../store/tables/generations";
import type { SettingTable } from "../store/tables/settings";
import { differenceFromArtifacts } from "./default-environment";

export const NO_CHOICE: Selection = { python: null, r: null };

interface Stored extends Selection {
  /** The editor's interpreter when it was last followed. */
  followed?: string;
}

/**
 * What sessions run on unless they have chosen for themselves. The stored choice is read once: a switch in another
 * window or program must not cost this one its variables.
 */
export class WorkspaceSelection {
  #stored: Stored;
  #pinned = NO_CHOICE;
  #default: Environment | null = null;
  #compared = false;

  constructor(
    private readonly parts: {
      settings: SettingTable;
      generations: GenerationTable;
      environments: EnvironmentCatalog;
      log: Log;
      follow: (() => Promise<string | undefined>) | undefined;
    },
  ) {
    this.#stored = (parts.settings.get("selection") as Stored | undefined) ?? NO_CHOICE;
  }

  /** What this program was started with. It is not stored, and wins over all that is. */
  get pinned(): Selection {
    return this.#pinned;
  }

  /** As of the last call of `current`. */
  get known(): Selection {
    return overlay(this.#pinned, overlay(this.#stored, { python: this.#default, r: null }));
  }

  async current(signal?: AbortSignal): Promise<Selection> {
    if (this.parts.follow) await this.#follow(this.parts.follow, signal);
    if (!this.known.python) {
      this.#default = await this.parts.environments.default(signal);
      await this.#compareWithArtifacts(signal);
    }
    return this.known;
  }

  pin(environment: Environment): void {
    this.#pinned = { ...this.#pinned, [environment.language]: environment };
  }

  choose(environment: Environment, followed = this.#stored.followed): void {
    const stored = { ...this.#stored, [environment.language]: environment, followed };
    this.parts.settings.set("selection", stored);
    this.#stored = stored;
    this.#pinned = { ...this.#pinned, [environment.language]: null };
  }

  async #compareWithArtifacts(signal?: AbortSignal): Promise<void> {
    if (this.#compared) return;
    this.#compared = true;
    const { generations, environments, log } = this.parts;
    const makers = generations.environmentsOfArtifacts();
    const usesDefaultR = !this.known.r && makers.some(({ language }) => language === "r");
    for (const fallback of [this.#default, usesDefaultR ? await environments.rFor(this.known, signal) : null]) {
      const difference = fallback && differenceFromArtifacts(fallback, makers);
      if (difference) log.warn(difference);
    }
  }

  /** A choice that cannot be resolved is tried again next time. Until then the last good one stands, never a default. */
  async #follow(follow: () => Promise<string | undefined>, signal?: AbortSignal): Promise<void> {
    try {
      for (;;) {
        const before = this.#stored;
        const path = await abortable(follow(), signal);
        if (path === undefined || path === this.#stored.followed) return;
        const environment = await this.parts.environments.resolve(path, signal);
        // A choice that was made meanwhile may be newer than this answer.
        if (this.#stored === before) return this.choose(environment, path);
      }
    } catch (error) {
      if (signal?.aborted || !overlay(this.#pinned, this.#stored).python) throw error;
      this.parts.log.warn(`The editor's interpreter cannot be used yet, so the last one stays. ${messageOf(error)}`);
    }
  }
}

/** A root agent's environments: its session's own choice, over the workspace's. */
export class SessionSelection implements EnvironmentChoice {
  #own: Selection;

  constructor(
    private readonly services: Services,
    private readonly sessionKey: string,
    private readonly workspace: WorkspaceSelection,
  ) {
    const { python, r } = services.store.sessions.get(sessionKey)?.selection ?? NO_CHOICE;
    this.#own = { python: workspace.pinned.python ? null : python, r: workspace.pinned.r ? null : r };
  }

  get own(): Selection {
    return this.#own;
  }

  async current(signal?: AbortSignal): Promise<Selection> {
    const shared = this.#own.python ? this.workspace.known : await this.workspace.current(signal);
    return overlay(this.#own, shared);
  }

  choose(environment: Environment): void {
    this.set({ ...this.#own, [environment.language]: environment });
  }

  revert(environment: Environment): void {
    if (this.#own[environment.language]) return this.choose(environment);
    this.workspace.choose(environment);
    this.announce();
  }

  set(own: Selection): void {
    const { store } = this.services;
    store.write(() => {
      if (own.python ?? own.r) store.sessions.touch(this.sessionKey);
      store.sessions.choose(this.sessionKey, "selection", own);
    });
    this.#own = own;
    this.announce();
  }

  announce(): void {
    const { sessionKey } = this;
    const selection = overlay(this.#own, this.workspace.known);
    this.services.emit({ type: "selection", sessionKey, agentId: rootAgentId(sessionKey), selection });
  }
}

function overlay(top: Selection, below: Selection): Selection {
  return { python: top.python ?? below.python, r: top.r ?? below.r };
}
