import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Attachment } from "../../../protocol/conversation";
import { Icon, IconButton } from "../../shared/controls";
import { post } from "../editor";
import { consume, focusComposer } from "../keys";
import { changeDraft } from "./draft";

const LARGEST_FILE_MB = 20;
/** VS Code's own type lists every dragged file; the standard one may hold only the first. */
const URI_TYPES = ["application/vnd.code.uri-list", "text/uri-list"];

export const ATTACHMENT_ICONS: Record<Attachment["kind"], string> = {
  file: "file",
  image: "file-media",
  variable: "symbol-variable",
  selection: "selection",
};

export function AttachmentChips({ attachments }: { attachments: Attachment[] }): VNode {
  const remove = (attachment: Attachment): void => {
    changeDraft({ attachments: attachments.filter((other) => other !== attachment) });
    focusComposer();
  };
  return (
    <ul class="chips plain-list" aria-label="Attachments">
      {attachments.map((attachment) => (
        <li class="chip" title={attachment.label}>
          <Icon name={ATTACHMENT_ICONS[attachment.kind]} />
          <span class="truncate">{attachment.label}</span>
          <IconButton icon="close" label={`Remove ${attachment.label}`} onClick={() => remove(attachment)} />
        </li>
      ))}
    </ul>
  );
}

/** Takes files that are pasted, or dropped anywhere on the page. */
export function useIncomingFiles(): { dragging: boolean; problem: string | null; dismiss: () => void } {
  const [dragging, setDragging] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  useLayoutEffect(() => {
    const attach = (files: FileList): void => {
      setProblem(null);
      for (const file of files) sendFile(file).catch((error: unknown) => setProblem((error as Error).message));
    };
    const carriesFiles = (data: DataTransfer | null): data is DataTransfer =>
      data?.types.some((type) => type === "Files" || URI_TYPES.includes(type)) ?? false;
    const onDrag = (event: DragEvent): void => {
      if (!carriesFiles(event.dataTransfer)) return;
      consume(event);
      setDragging(true);
    };
    const onDrop = (event: DragEvent): void => {
      setDragging(false);
      const data = event.dataTransfer;
      if (!carriesFiles(data)) return;
      consume(event);
      const list = URI_TYPES.map((type) => data.getData(type)).find(Boolean) ?? "";
      const uris = list.split(/\r?\n/).filter((line) => line && !/^(#|https?:|data:)/.test(line));
      if (uris.length > 0) post({ type: "attach-uris", uris });
      else attach(data.files);
    };
    const onPaste = (event: ClipboardEvent): void => {
      const data = event.clipboardData;
      // A spreadsheet puts a picture of the cells beside their text, and the text is what is meant.
      if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain"))) return;
      consume(event);
      attach(data.files);
    };
    const listening = new AbortController();
    const options = { signal: listening.signal };
    document.addEventListener("dragenter", onDrag, options);
    document.addEventListener("dragover", onDrag, options);
    document.addEventListener("dragleave", (event) => event.relatedTarget ?? setDragging(false), options);
    document.addEventListener("drop", onDrop, options);
    document.addEventListener("paste", onPaste, options);
    return () => listening.abort();
  }, []);
  return { dragging, problem, dismiss: () => setProblem(null) };
}

async function sendFile(file: File): Promise<void> {
  if (file.size > LARGEST_FILE_MB * 1e6) {
    throw new Error(`${file.name} is over ${LARGEST_FILE_MB} MB. Use Attach files, which passes it by its path.`);
  }
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Use Attach files to choose it.`));
    reader.readAsDataURL(file);
  });
  post({ type: "attach-data", name: file.name, data: url.split(",")[1] ?? "" });
}
