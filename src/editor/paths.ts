/** A name that is one visible file on every platform. */
export function safeFileName(name: string): string {
  const cleaned = name.replace(/[\\/:*?"<>|\p{Cc}]+/gu, "-").replace(/^[-.\s]+|[.\s]+$/g, "");
  return Array.from(cleaned).slice(-60).join("") || "untitled";
}

/** A file's name from a session's title, without the sentence's last mark. */
export function nameFromTitle(title: string): string {
  return Array.from(title)
    .slice(0, 50)
    .join("")
    .replace(/[?.!\s]+$/, "");
}
