import type { VNode } from "preact";
import { Code } from "../shared/code";
import { Chart } from "../shared/figures/chart";
import type { Preview } from "../../protocol/provenance-page";

export function PreviewView({ preview, label }: { preview: Preview; label: string }): VNode {
  switch (preview.kind) {
    case "picture":
      return (
        <div class="figure">
          <img src={preview.url} alt={label} />
        </div>
      );
    case "chart":
      return <Chart key={preview.spec.json} spec={preview.spec} />;
    case "none":
      return <p class="card empty muted">{preview.reason}</p>;
    case "table":
    case "text":
      return (
        <>
          <div class="card scrolls" tabIndex={0}>
            {preview.kind === "table" ? (
              <Table rows={preview.rows} />
            ) : (
              <Code code={preview.text} language={preview.language} wrap />
            )}
          </div>
          {preview.partial && <p class="remark muted small">This is only the beginning. Open shows all of it.</p>}
        </>
      );
  }
}

/** The first row is the header. */
export function Table({ rows: [header = [], ...rows] }: { rows: string[][] }): VNode {
  return (
    <table>
      <thead>
        <tr>{header.map((name) => (name ? <th scope="col">{name}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((value) => (
              <td>{value}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
