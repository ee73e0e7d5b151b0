import type { VNode } from "preact";
import type { Comparison } from "../../protocol/provenance-page";
import type { Difference } from "../../protocol/reproduction";
import { Button, Icon } from "../shared/controls";
import { DiffLines } from "../shared/diff-lines";
import { PreviewView } from "./preview";

const ICONS: Partial<Record<Difference["kind"], string>> = {
  input: "database",
  package: "package",
  interpreter: "server-environment",
  edited: "edit",
  missing: "new-file",
  timestamp: "clock",
  table: "table",
  image: "file-media",
};

export function ComparisonView(props: { comparison: Comparison; onOpenDiff: () => void }): VNode {
  const { differences, sides, diffable } = props.comparison;
  const [first, second] = sides.flatMap(({ preview }) => (preview.kind === "picture" ? preview.url : []));
  return (
    <>
      {differences.length > 0 && (
        <ul class="differences plain-list" aria-label="Differences">
          {differences.map(({ kind, detail }) =>
            kind === "text" ? (
              <li class="card scrolls" tabIndex={0}>
                <DiffLines lines={detail.split("\n")} />
              </li>
            ) : (
              <li class="remark">
                <Icon name={ICONS[kind] ?? "file-binary"} />
                {detail}
              </li>
            ),
          )}
        </ul>
      )}
      {sides.length > 0 && (
        <div class="sides">
          {sides.map(({ label, preview }) => (
            <div>
              <h3>{label}</h3>
              <PreviewView preview={preview} label={label} />
            </div>
          ))}
          {first && second && (
            <div>
              <h3>Where they differ</h3>
              <div class="overlay" role="img" aria-label="The two pictures overlaid, faint where they agree">
                <div>
                  <img src={first} alt="" />
                  <img src={second} alt="" />
                </div>
                <img src={first} alt="" />
              </div>
            </div>
          )}
        </div>
      )}
      {diffable && (
        <div class="buttons">
          <Button icon="diff" onClick={props.onOpenDiff}>
            Open in the diff editor
          </Button>
        </div>
      )}
    </>
  );
}
