import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Comparison } from "../../protocol/provenance-page";
import type { RefreshedFile } from "../../protocol/refresh";
import type { RefreshView } from "../../protocol/refresh-page";
import { ComparisonView } from "../provenance/comparison";
import { Warnings } from "../provenance/panel";
import { Section } from "../provenance/section";
import { Button, Icon } from "../shared/controls";
import { post } from "./editor";
import { useFirst } from "./first";

const COMPARED_FILES = 10;
const LISTED_FILES = 20;

const STATUSES = {
  failed: { label: "Failed", name: "error", tone: "bad" },
  skipped: { label: "Skipped", name: "debug-step-over", tone: "caution" },
  unchanged: { label: "", name: "check", tone: "good" },
} as const;

type Status = keyof typeof STATUSES;

/** Pictures come first. */
export function ChangedFiles(props: { view: RefreshView; comparisons: Map<string, Comparison> }): VNode | null {
  const { view, comparisons } = props;
  const isPicture = ({ path, differences }: RefreshedFile): number =>
    Number(Object.hasOwn(view.names, path) || differences.some(({ kind }) => kind === "image"));
  const files = view.refresh.files
    .filter(({ status }) => status === "changed")
    .sort((a, b) => isPicture(b) - isPicture(a));
  const [shown, more] = useFirst(files, COMPARED_FILES, "more file");
  if (files.length === 0) return null;
  return (
    <Section title="Changed files">
      <div class="changed">
        {shown.map((file) => (
          <ChangedFile key={file.path} view={view} file={file} comparison={comparisons.get(file.path)} />
        ))}
      </div>
      {more}
    </Section>
  );
}

function ChangedFile(props: { view: RefreshView; file: RefreshedFile; comparison: Comparison | undefined }): VNode {
  const { path, differences, error, versions } = props.file;
  useLayoutEffect(() => post({ type: "compare", path }), [path, versions?.after]);
  return (
    <article class="card" aria-label={path}>
      <h3>
        <FileLink view={props.view} path={path} />
      </h3>
      <Warnings warnings={error === null ? [] : [error]} />
      <ComparisonView
        comparison={props.comparison ?? { differences, sides: [], diffable: false }}
        onOpenDiff={() => post({ type: "open-diff", path })}
      />
    </article>
  );
}

export function OtherFiles(props: { view: RefreshView; title: string; statuses: Status[] }): VNode | null {
  const { view, title, statuses } = props;
  const files = statuses.flatMap((status) =>
    view.refresh.files.filter((file) => file.status === status).map((file) => ({ ...file, status })),
  );
  const [shown, more] = useFirst(files, LISTED_FILES, "more file");
  if (files.length === 0) return null;
  return (
    <Section title={title}>
      <ul class="dependents plain-list">
        {shown.map(({ path, status, error }) => {
          const { label, ...icon } = STATUSES[status];
          return (
            <li>
              <Icon {...icon} />
              <span>
                <FileLink view={view} path={path} />
              </span>
              <span class="error-text">
                {label && <strong>{label}. </strong>}
                {error}
              </span>
            </li>
          );
        })}
      </ul>
      {more}
    </Section>
  );
}

function FileLink({ view: { names }, path }: { view: RefreshView; path: string }): VNode {
  return (
    <Button kind="link" title="Show its provenance" onClick={() => post({ type: "show-provenance", path })}>
      {Object.hasOwn(names, path) ? names[path] : path}
    </Button>
  );
}
