import type { Target } from "../../protocol/artifact";
import type { FromProvenancePage, PageCommand, ToProvenancePage } from "../../protocol/provenance-page";
import { connectEditor } from "../shared/editor";

export const { post, listen, save } = connectEditor<
  ToProvenancePage,
  FromProvenancePage,
  { target: Target } | { source: string }
>();

export function run(command: PageCommand): () => void {
  return () => post({ type: "command", command });
}
