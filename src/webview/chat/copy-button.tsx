import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "../shared/controls";
import { post } from "./editor";

const CONFIRMATION_MS = 1200;

export function CopyButton({ label, text }: { label: string; text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    post({ type: "copy", text });
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={label} onClick={copy} />;
}
