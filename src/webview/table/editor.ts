import { useEffect, useRef, useState } from "preact/hooks";
import { connectEditor } from "../shared/editor";
import type { Questions, ToTablePage, FromTablePage } from "../../protocol/table-page";

const { post, listen } = connectEditor<ToTablePage, FromTablePage>();
let lastId = 0;

export function copy(text: string): void {
  post({ type: "copy", text });
}

/** Counts the times that the value may have changed. */
export function useRevision(): number {
  const [revision, setRevision] = useState(0);
  useEffect(() => listen((message) => message.type === "changed" && setRevision((before) => before + 1)), []);
  return revision;
}

export interface Answered<Query, Result> {
  /** The latest result, which may be for an earlier query. */
  last: { query: Query; result: Result } | null;
  /** Why the latest question failed. */
  failure: string | null;
  /** Whether the present query is still unanswered. */
  waiting: boolean;
}

/** Keeps an answer to `query` coming. Queries that pass while the kernel works on one are never sent. */
export function useAnswer<Type extends keyof Questions>(
  type: Type,
  query: Questions[Type]["query"] | null,
  revision: number,
): Answered<Questions[Type]["query"], Questions[Type]["result"]> {
  type State = Omit<Answered<Questions[Type]["query"], Questions[Type]["result"]>, "waiting"> & { key: string };
  const [state, setState] = useState<State>({ key: "", last: null, failure: null });
  const open = useRef(false);
  const key = JSON.stringify([query, revision]);

  useEffect(() => {
    if (query === null || open.current || state.key === key) return;
    const id = ++lastId;
    open.current = true;
    const stop = listen((message) => {
      if (message.type === "changed" || message.id !== id) return;
      stop();
      open.current = false;
      if (message.type === "failure") setState((before) => ({ ...before, key, failure: message.message }));
      else setState({ key, last: { query, result: message.result }, failure: null });
    });
    post({ type, id, query } as FromTablePage);
  }, [key, state]);

  return { last: state.last, failure: state.failure, waiting: query !== null && state.key !== key };
}
