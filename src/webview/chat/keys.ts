/** The modifier that goes with Enter, as this platform writes it. */
export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

/** Whether the key belongs to an input method. Safari ends composing before its last key, and gives it code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else tells this in Safari
  return event.isComposing || event.keyCode === 229;
}

/** Keeps a key that the page has used from the browser, and from VS Code's own bindings. */
export function consume(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/** Where the focus goes when the control that had it is gone. */
export function focusComposer(): void {
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}
