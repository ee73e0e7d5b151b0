import { randomUUID } from "node:crypto";
import type { Message } from "../../protocol/message";
import type { Transcript } from "../transcript/transcript";

/** A message to an agent, and how its author sees it. */
export interface Letter {
  message: Message;
  text: string;
  attachments: string[];
}

/** Messages that arrive while an agent works. Each is shown at once, and joins the conversation at the next step. */
export class Inbox {
  readonly #waiting: (Letter & { id: string })[] = [];
  #open = false;

  constructor(private readonly transcript: Transcript) {}

  get empty(): boolean {
    return this.#waiting.length === 0;
  }

  open(): void {
    this.#open = true;
  }

  /** False when the agent has no further step to take it at. */
  post(letter: Letter): boolean {
    if (!this.#open) return false;
    const id = randomUUID();
    this.#waiting.push({ ...letter, id });
    this.transcript.show({ id, type: "user", text: letter.text, attachments: letter.attachments });
    return true;
  }

  deliver(): void {
    for (const { id, ...letter } of this.#waiting.splice(0)) {
      // Its place is after whatever was committed while it waited.
      this.transcript.withdraw(id);
      commitLetter(this.transcript, letter);
    }
  }

  /** What still waits is stored, so that it is not lost with the run. */
  close(): void {
    this.#open = false;
    this.deliver();
  }
}

export function plainLetter(text: string): Letter {
  return { message: { role: "user", content: text }, text, attachments: [] };
}

export function commitLetter(transcript: Transcript, { message, text, attachments }: Letter): void {
  const plain = message.content === text && attachments.length === 0;
  transcript.append({ message, view: plain ? undefined : { type: "user", text, attachments } });
}
