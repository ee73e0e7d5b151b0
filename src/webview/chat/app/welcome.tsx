import type { ComponentChildren, VNode } from "preact";
import type { ChatContext } from "../../../protocol/chat-page";
import type { SessionSummary } from "../../../protocol/conversation";
import { Button, Icon } from "../../shared/controls";
import { changeDraft, compose, currentDraft } from "../composer/draft";
import { act } from "../editor";
import { SessionLink } from "./sessions";

const RECENT_SESSIONS = 3;
const STARTERS = ["What data is in this folder?", "Check the data for gaps and outliers", "Plot the main trends"];

interface Props {
  context: ChatContext;
  sessions: SessionSummary[];
  onSessions: () => void;
}

/** What a session shows before its first message. */
export function Welcome({ context, sessions, onSessions }: Props): VNode {
  return (
    <Greeting
      icon="beaker"
      title="Ask about your data"
      text="Answers are computed on your own Python or R, and every file can be traced to the code that made it."
    >
      {context.model ? <Starters /> : <FirstRun />}
      {sessions.length > 0 && (
        <div class="recent">
          <div class="row small">
            <h2 class="grow muted">Recent sessions</h2>
            <Button kind="link" onClick={onSessions}>
              Show all
            </Button>
          </div>
          <ul class="plain-list">
            {sessions.slice(0, RECENT_SESSIONS).map((session) => (
              <li key={session.key} class="list-row">
                <SessionLink session={session} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </Greeting>
  );
}

/** Why nothing can run in this window, and the way out. */
export function Unavailable({ workspace }: { workspace: "none" | "untrusted" }): VNode {
  return workspace === "none" ? (
    <Greeting icon="folder-opened" title="No folder is open" text="Assay works in the folder that holds your data.">
      <Button kind="primary" onClick={() => act("open-folder")}>
        Open folder
      </Button>
    </Greeting>
  ) : (
    <Greeting
      icon="workspace-untrusted"
      title="Restricted mode"
      text="Assay runs code in this folder, so it does nothing until you trust the folder."
    >
      <Button kind="primary" onClick={() => act("manage-trust")}>
        Manage trust
      </Button>
    </Greeting>
  );
}

function Greeting(props: { icon: string; title: string; text: string; children: ComponentChildren }): VNode {
  return (
    <div class="welcome">
      <div>
        <Icon name={props.icon} />
        <h2>{props.title}</h2>
        <p class="muted">{props.text}</p>
        {props.children}
      </div>
    </div>
  );
}

function FirstRun(): VNode {
  return (
    <div class="choices">
      <Choice icon="plug" title="Connect a model" onClick={() => act("connect-model")}>
        A provider's key, or a server of your own. Only what you choose is contacted.
      </Choice>
      <Choice icon="play" title="Run code" onClick={() => compose({ mode: "python" })}>
        Type a cell and run it. No model is needed.
      </Choice>
      <Choice icon="mortar-board" title="Take the tour" onClick={() => act("take-tour")}>
        Scripted replies, whose cells really run on example data.
      </Choice>
    </div>
  );
}

function Choice(props: { icon: string; title: string; onClick: () => void; children: string }): VNode {
  return (
    <button type="button" class="choice card" onClick={props.onClick}>
      <Icon name={props.icon} />
      <span>
        <strong>{props.title}</strong> <span class="muted small">{props.children}</span>
      </span>
    </button>
  );
}

function Starters(): VNode {
  const suggest = (text: string): void => {
    if (STARTERS.includes(currentDraft().text)) changeDraft({ text });
    compose({ text });
  };
  return (
    <div class="choices">
      {STARTERS.map((text) => (
        <button type="button" class="choice card" onClick={() => suggest(text)}>
          {text}
        </button>
      ))}
      <p class="muted small">
        Type <kbd>@</kbd> to mention a file or a variable, and <kbd>/</kbd> for commands.
      </p>
    </div>
  );
}
