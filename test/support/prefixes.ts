import type { RecordedRequest } from "./model-server";

/** A request in the order in which a provider reads and caches it. The marks that say where to cache are no part of it. */
export function partsOf({ api, body }: RecordedRequest): string[] {
  // Messages joins neighbours of one role, so there a message can grow by a block.
  const blocksOf = ({ role, content }: { role: string; content: unknown }) =>
    [content].flat().map((block) => ({ role, block }));
  const parts = {
    chat: () => body.messages,
    responses: () => [body.instructions, ...body.input],
    messages: () => [body.system, ...body.messages.flatMap(blocksOf)],
  }[api]();
  return [body.tools, ...parts].map((part) =>
    JSON.stringify(part, (key, value) => (key === "cache_control" ? undefined : value)),
  );
}

/** How many parts at the start of a request are those of an earlier one. */
export function sharedParts(earlier: RecordedRequest, request: RecordedRequest): number {
  const [before, parts] = [partsOf(earlier), partsOf(request)];
  const differs = parts.findIndex((part, index) => part !== before[index]);
  return differs < 0 ? parts.length : differs;
}

/** The indexes of the requests that do not extend the one before. */
export function cacheBreaks(requests: RecordedRequest[]): number[] {
  return requests.flatMap((request, index) =>
    index > 0 && sharedParts(requests[index - 1], request) < partsOf(requests[index - 1]).length ? index : [],
  );
}
