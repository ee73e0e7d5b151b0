import type { ComponentChildren, VNode } from "preact";

/** A codicon. It is decoration: whatever it means must also be said in words. */
export function Icon({ name, tone }: { name: string; tone?: Tone }): VNode {
  const spin = name === "loading" ? " codicon-modifier-spin" : "";
  return <span class={`codicon codicon-${name}${spin} ${tone ?? ""}`} aria-hidden="true" />;
}

export type Tone = "good" | "bad" | "caution" | "muted";

interface ButtonProps {
  kind?: "primary" | "secondary" | "link";
  icon?: string;
  title?: string;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

export function Button({ kind = "secondary", icon, children, ...rest }: ButtonProps): VNode {
  return (
    <button type="button" class={kind === "link" ? "link" : `button ${kind}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface IconButtonProps {
  icon: string;
  label: string;
  /** Added to the tooltip. */
  keys?: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, keys, ...rest }: IconButtonProps): VNode {
  return (
    <button type="button" class="icon-button" aria-label={label} title={keys ? `${label} (${keys})` : label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
