import { render, type VNode } from "preact";

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export interface Editor<Incoming, Outgoing, Saved> {
  post: (message: Outgoing) => void;
  /** Returns the function that stops listening. */
  listen: (listener: (message: Incoming) => void) => () => void;
  /** What the page saved, which outlives hiding it and reloading the window. */
  saved: () => Partial<Saved>;
  save: (change: Partial<Saved>) => void;
}

/** The page's line to the extension. VS Code allows one for each page. */
export function connectEditor<Incoming, Outgoing, Saved = object>(): Editor<Incoming, Outgoing, Saved> {
  const api = acquireVsCodeApi();
  let saved = (api.getState() ?? {}) as Partial<Saved>;
  return {
    post: (message) => api.postMessage(message),
    listen(listener) {
      const receive = (event: MessageEvent<Incoming>): void => listener(event.data);
      addEventListener("message", receive);
      return () => removeEventListener("message", receive);
    },
    saved: () => saved,
    save(change) {
      saved = { ...saved, ...change };
      api.setState(saved);
    },
  };
}

export function mount(page: VNode): void {
  render(page, document.getElementById("root") ?? document.body);
}
