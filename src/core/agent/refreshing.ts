// Starts a refresh, for the user or for a cell, and gives it the model that it may have to ask.
import pLimit from "p-limit";
import type { ModelSelector } from "../../protocol/model";
import type { Refresh, RefreshOptions } from "../../protocol/refresh";
import type { Config } from "../config/config";
import type { ModelCatalog } from "../models/providers/catalog";
import { selectorFor } from "../models/selector";
import type { AskModel } from "../rebuild/refresh/answers";
import type { RebuildServices } from "../rebuild/scratch-kernel";
import { Budget, Meter } from "./meter";
import { callModel } from "./run";
import { Stalls } from "./stalls";

export interface RefreshServices extends RebuildServices {
  settings: { config: Config; model: ModelSelector };
  models: ModelCatalog;
}

export async function refreshWorkspace(services: RefreshServices, options: RefreshOptions): Promise<Refresh> {
  const { provenance } = services;
  const { refresh } = await import("../rebuild/refresh/refresh");
  if (options.dryRun) return refresh(services, options, subCallsOf(services));
  services.checkTrust();
  const work = (): Promise<Refresh> => refresh(services, options, subCallsOf(services));
  return provenance.trackReplay(provenance.refreshes.run(work, options.signal));
}

/** All of them share the budget of one run. */
function subCallsOf({ settings, models, secrets, log }: RefreshServices): AskModel {
  const { config } = settings;
  const budget = (): Budget => new Budget(config.limits, (text) => log.warn(text));
  const run = { meter: new Meter(budget, () => undefined), stalls: new Stalls(() => undefined), secrets };
  return (prompts, name, signal) => {
    const model = models.resolve(name ? selectorFor(name, config) : settings.model);
    return pLimit(config.limits.subCalls).map(prompts, async (text) => {
      const reply = await callModel(run, model, { messages: [{ role: "user", text }], tools: [], signal });
      return reply.text;
    });
  };
}
