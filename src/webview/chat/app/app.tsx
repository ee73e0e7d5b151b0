import type { VNode } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import { Announcer } from "./announcer";
import { Bars } from "./bars";
import { Composer } from "../composer/composer";
import { compose } from "../composer/draft";
import { showMarks } from "../entries/marks";
import { ChildHeader, TabHeader } from "./header";
import { listen, post, save } from "../editor";
import { consume, focusComposer } from "../keys";
import { INITIAL_STATE, reduce } from "./state";
import type { Reveal } from "./reveal";
import { Sessions } from "./sessions";
import { linkKind } from "../text/links";
import { Transcript } from "./transcript";
import { Unavailable, Welcome } from "./welcome";

export function App(): VNode | null {
  const [{ context, view, sessions }, dispatch] = useReducer(reduce, INITIAL_STATE);
  const [listing, setListing] = useState(false);
  const [destination, goTo] = useState<Reveal | { end: true } | null>(null);
  const [reportRequests, requestReport] = useReducer((count: number, _: null) => count + 1, 0);
  const address = useRef("");

  useLayoutEffect(() => {
    const stop = listen((message) => {
      dispatch(message);
      if (message.type === "view") {
        const { sessionKey, agentId, child } = message.view;
        save({ address: child ? { sessionKey, agentId } : { sessionKey } });
        if (address.current !== sessionKey + agentId) goTo(null);
        address.current = sessionKey + agentId;
      }
      if (message.type === "marks") showMarks(message.marks);
      if (message.type === "compose") compose(message);
      if (message.type === "reveal-cell") goTo({ cellId: message.cellId });
      if (message.type === "export-report") requestReport(null);
      if (message.type === "show-sessions") setListing(true);
      if (message.type === "show-conversation") setListing(false);
    });
    addEventListener("focus", arrive);
    post({ type: "ready" });
    return stop;
  }, []);

  useLayoutEffect(() => {
    if (reportRequests > 0 && view) void import("../report/export").then(({ exportReport }) => exportReport(view));
  }, [reportRequests]);

  // A screen reader names the page by this.
  useLayoutEffect(() => {
    document.title = view?.title || "Assay";
  }, [view?.title]);

  if (context && context.workspace !== "open") {
    return (
      <main class="chat">
        <Unavailable workspace={context.workspace} />
      </main>
    );
  }
  if (!context || !view) return null;

  const { child, entries, sessionKey, agentId } = view;
  const showSessions = (): void => setListing(true);
  const closeSessions = (): void => {
    setListing(false);
    setTimeout(focusComposer);
  };
  return (
    <main class="chat" onClick={(event) => followLink(event, agentId, goTo)}>
      {child ? (
        <ChildHeader child={child} />
      ) : context.surface === "tab" ? (
        <TabHeader title={view.title} onSessions={showSessions} onExport={() => requestReport(null)} />
      ) : (
        <h1 class="sr-only">Assay chat</h1>
      )}
      {listing && <Sessions sessions={sessions} currentKey={sessionKey} onClose={closeSessions} />}
      <div class="conversation" hidden={listing}>
        {entries.length === 0 && !child && !view.running && view.activity === null ? (
          <Welcome
            context={context}
            sessions={sessions.filter(({ key }) => key !== sessionKey)}
            onSessions={showSessions}
          />
        ) : (
          <Transcript key={sessionKey + agentId} view={view} context={context} destination={destination} />
        )}
        <div class="column dock">
          <Bars view={view} onReveal={(cellId) => goTo({ cellId })} />
          {child?.state === "ended" ? (
            <p class="bar muted small">{child.error ?? "This child agent has ended, and takes no more messages."}</p>
          ) : (
            <Composer view={view} context={context} onSent={() => goTo({ end: true })} />
          )}
        </div>
      </div>
      <Announcer view={view} />
    </main>
  );
}

/** Arriving by keyboard puts the cursor in the message box. A click chooses its own place. */
function arrive(): void {
  post({ type: "focus" });
  if (document.activeElement === document.body && !document.documentElement.matches(":hover")) focusComposer();
}

/** No link navigates the page or reaches VS Code's own handler, whatever made it. */
function followLink(event: MouseEvent, shownAgent: string | undefined, reveal: (target: Reveal) => void): void {
  const link = event.composedPath().find((node): node is HTMLElement => (node as Element).localName === "a");
  if (!link) return;
  consume(event);
  const { cell, file, child } = link.dataset;
  const href = link.getAttribute("href") ?? link.getAttribute("xlink:href") ?? "";
  if (child && child !== shownAgent) post({ type: "open-child", agentId: child });
  else if (cell !== undefined) reveal({ cellId: cell, number: link.dataset.number });
  else if (file !== undefined) post({ type: "open-file", path: file });
  else if (linkKind(href) === "web") post({ type: "open-link", href });
}
