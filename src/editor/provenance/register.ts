import type { EditorContext } from "../context";
import { registerArtifactsTree } from "./artifacts-tree";
import { registerBadges } from "./badges";
import { registerCommands } from "./commands";
import { Contents } from "./contents";
import { watchFreshness } from "./freshness";
import { registerGenerationsTree } from "./generations-tree";
import { Pages } from "./pages";
import { registerProjectRecord } from "./project-record";
import { registerRefresh } from "./refresh";
import type { Chat } from "./repair";

export function registerProvenance(context: EditorContext, chat: Chat): void {
  const onChange = watchFreshness(context);
  const contents = new Contents(context);
  registerCommands(context, new Pages(context, contents, onChange), contents);
  registerRefresh(context, chat, contents);
  registerArtifactsTree(context, onChange);
  registerGenerationsTree(context, onChange);
  registerBadges(context, onChange);
  registerProjectRecord(context);
}
