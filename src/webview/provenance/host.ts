import { connectHost } from "../shared/host";
import type { HostMessage, PageCommand, PageMessage, Target } from "./protocol";

export const { post, listen, save } = connectHost<HostMessage, PageMessage, { target: Target }>();

export function run(command: PageCommand): () => void {
  return () => post({ type: "command", command });
}
