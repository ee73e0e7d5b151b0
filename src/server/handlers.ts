import { Peer, type Handlers } from "../base/rpc";
import { Core } from "../core/core";
import type { ClientRequests, Requests } from "../protocol/requests";
import { Assay } from "../sdk/assay";

/** What a request is answered from. All of it is the asking client's own. */
export interface Served {
  core: Core;
  assay: Assay;
  client: Peer<ClientRequests>;
}

/** The handlers of the requests whose names begin with these areas. */
export type HandlersOf<Area extends string> = Pick<Handlers<Requests>, keyof Requests & `${Area}/${string}`>;
