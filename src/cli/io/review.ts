import type { ClientOptions } from "../../client/client";
import { listingOf, type Review } from "../../protocol/project-record";
import { confirm } from "./confirm";
import { tell } from "./terminal";

/** For a command that may run the code of a record. In a terminal, it shows that code and asks. */
export function reviewing(): Pick<ClientOptions, "handlers"> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return {};
  return {
    handlers: {
      async "approval/ask"(approval, { signal }) {
        // The bar shows where the code ends, whatever it holds.
        tell(listingOf(approval.arguments as unknown as Review).replace(/^/gm, "│ "));
        return { decision: (await confirm("Run this code on your machine?", signal)) ? "once" : "deny" };
      },
    },
  };
}
