import type { RecordedRequest } from "./model-server";

/** A request in the order in which a provider reads and caches it: the tools, then each message. */
export function partsOf({ body }: RecordedRequest): string[] {
  return [body.tools, ...body.messages].map((part) => JSON.stringify(part));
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
