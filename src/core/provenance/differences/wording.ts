const MAX_LISTED = 5;

export function listed(items: string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function shortHash(sha256: string | null | undefined): string {
  return sha256?.slice(0, 12) ?? "unknown";
}
