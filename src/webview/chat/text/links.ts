/** A link leads to the web, to a file by its path, or nowhere: no other scheme is followed. */
export function linkKind(address: string): "web" | "file" | "none" {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return "web";
  return /^([^/]*:|[/\\]{2}|#|\s*$)/.test(address) ? "none" : "file";
}
