import { randomUUID } from "node:crypto";
import type { Message } from "../../protocol/message";
import type { Transcript } from "../transcript/transcript";

/** A message to an agent, and how its author sees it. */
export interface UserMessage {
  message: Message;
  text: string;
  attachments: string[];
}

/** Messages that arrive while an agent works. Each is shown at once, and joins the conversation at the next step. */
export class Inbox {
  readonly #waiting: (UserMessage & { id: string })[] = [];
  #open = false;

  constructor(private readonly transcript: Transcript) {}

  get empty(): boolean {
    return this.#waiting.length === 0;
  }

  open(): void {
    this.#open = true;
  }

  /** False when the agent has no further step to take it at. */
  post(sent: UserMessage): boolean {
    if (!this.#open) return false;
    const id = randomUUID();
    this.#waiting.push({ ...sent, id });
    this.transcript.show({ id, type: "user", text: sent.text, attachments: sent.attachments });
    return true;
  }

  deliver(): void {
    for (const { id, ...sent } of this.#waiting.splice(0)) {
      // Its place is after whatever was committed while it waited.
      this.transcript.withdraw(id);
      commitMessage(this.transcript, sent);
    }
  }

  /** What still waits is stored, so that it is not lost with the run. */
  close(): void {
    this.#open = false;
    this.deliver();
  }
}

export function plainMessage(text: string): UserMessage {
  return { message: { role: "user", content: text }, text, attachments: [] };
}

export function commitMessage(transcript: Transcript, { message, text, attachments }: UserMessage): void {
  const plain = message.content === text && attachments.length === 0;
  transcript.append({ message, view: plain ? undefined : { type: "user", text, attachments } });
}
