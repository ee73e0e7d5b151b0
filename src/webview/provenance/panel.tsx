import type { ComponentChildren, VNode } from "preact";
import { Icon, IconButton, type Tone } from "../shared/controls";

interface Props {
  icon: string;
  tone?: Tone;
  title: string;
  titleId?: string;
  onClose?: () => void;
  children: ComponentChildren;
}

export function Panel({ icon, tone, title, titleId, onClose, children }: Props): VNode {
  return (
    <div class={`panel ${tone ?? ""}`}>
      <div class="row">
        <Icon name={icon} tone={tone} />
        <h2 id={titleId} class="grow">
          {title}
        </h2>
        {onClose && <IconButton icon="close" label="Close" onClick={onClose} />}
      </div>
      {children}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): VNode {
  return (
    <>
      {warnings.map((warning) => (
        <p class="remark">
          <Icon name="warning" tone="caution" />
          {warning}
        </p>
      ))}
    </>
  );
}
