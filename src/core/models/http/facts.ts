import { messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import type { Endpoint } from "../endpoint";
import { bundledFacts, flatPricing, type BundledFacts, type Pricing, type Seller } from "../prices";
import { askServer, type ServerFacts } from "./server-facts";
import type { Transport } from "./transport";

/** How long an answer is good. A runtime's is asked for every time, since its owner may have restarted it. */
const MAX_AGE_MS = { known: 3_600_000, unknown: 60_000 };

export interface ModelFacts extends Omit<ServerFacts, "price"> {
  pricing?: Pricing;
}

/** What one model's server and the bundled data say of it. All the sessions that use the model share this. */
export class FactSheet {
  /** Empty until the first look-up has ended. */
  facts: ModelFacts = {};
  #lookup: Promise<void> | undefined;
  #goodUntil = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly modelId: string,
    private readonly transport: Transport,
    private readonly log: Log,
  ) {}

  /** Looks the facts up unless they are recent. Never rejects. */
  refresh(): Promise<void> {
    if (this.#lookup && Date.now() < this.#goodUntil) return this.#lookup;
    this.#goodUntil = Infinity;
    const lookup = this.#lookUp().then((facts) => {
      // A server that is too busy to say has not lost its window.
      if (facts.windowTokens || !this.facts.windowTokens) this.facts = facts;
      this.#goodUntil = this.facts.runtime ? 0 : Date.now() + MAX_AGE_MS[facts.windowTokens ? "known" : "unknown"];
    });
    // Only a runtime's facts are worth a second wait.
    if (!this.#lookup || this.facts.runtime) this.#lookup = lookup;
    return this.#lookup;
  }

  /** Waits for the latest look-up, or makes the first. */
  settled(): Promise<void> {
    return this.#lookup ?? this.refresh();
  }

  async #lookUp(): Promise<ModelFacts> {
    const { endpoint, modelId, transport } = this;
    const unknown = (error: unknown): Record<string, never> => {
      this.log.debug(`Nothing could be looked up about ${modelId}: ${messageOf(error)}`);
      return {};
    };
    const signal = transport.guard();
    const { price, ...server }: ServerFacts = await transport
      .connect(endpoint, signal)
      .then((connection) => askServer(connection, endpoint, modelId, signal))
      .catch(unknown);
    const seller = server.runtime ? undefined : sellerAt(endpoint);
    const bundled: BundledFacts = seller ? await bundledFacts(seller, modelId).catch(unknown) : {};
    return {
      ...server,
      windowTokens: server.windowTokens ?? bundled.windowTokens,
      pricing: price ? flatPricing(price) : bundled.pricing,
    };
  }
}

function sellerAt({ builtIn, local, apiBase }: Endpoint): Seller | undefined {
  if (builtIn?.vendor) return { providerId: builtIn.vendor };
  return local ? undefined : { providerApiUrl: apiBase };
}
