import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { isComputed, type ArtifactSummary } from "../../protocol/artifact";
import { Dependents, Source } from "./dependents";
import { Environment } from "./environment";
import { Facts } from "./facts";
import { Heading } from "./heading";
import { listen, post, save } from "./editor";
import { Inputs } from "./inputs";
import { InquiryPanel } from "./inquiry";
import { LineageView } from "./lineage";
import { PreviewView } from "./preview";
import type { Details, Inquiry, Preview } from "../../protocol/provenance-page";
import { Section } from "./section";
import { Findings, Rows } from "./tables";

export function App(): VNode | null {
  const [details, setDetails] = useState<Details | null>();
  const [preview, setPreview] = useState<Preview>();
  const [inquiry, setInquiry] = useState<Inquiry | null>(null);
  const [dependents, setDependents] = useState<ArtifactSummary[]>([]);
  const [source, setSource] = useState<string>();
  useLayoutEffect(() => {
    const stop = listen((message) => {
      if (message.type === "preview") setPreview(message.preview);
      if (message.type === "inquiry") setInquiry(message.inquiry);
      if (message.type === "dependents" || message.type === "source") setDependents(message.dependents);
      if (message.type === "source") {
        setSource(message.path);
        save({ source: message.path });
      }
      if (message.type === "details") {
        setDetails(message.details);
        const record = message.details?.record;
        if (record) save({ target: { path: record.path, version: record.version } });
      }
    });
    post({ type: "ready" });
    return stop;
  }, []);

  if (source !== undefined) return <Source path={source} dependents={dependents} />;
  if (details === undefined) return null;
  if (details === null) {
    return (
      <main>
        <h1>No record</h1>
        <p class="muted">Assay no longer has a record of this version.</p>
      </main>
    );
  }
  const { record, name } = details;
  return (
    <main>
      <Heading details={details} replaying={inquiry?.kind === "replay"} />
      {inquiry && <InquiryPanel inquiry={inquiry} name={name} />}
      {record.findings.length > 0 && <Findings details={details} />}
      <div class="pair">
        <Section title="Preview">{preview && <PreviewView preview={preview} label={name} />}</Section>
        <Facts details={details} />
      </div>
      {details.rows.length > 0 && <Rows details={details} />}
      {record.cellId !== null && <LineageView key={`${record.path}@${record.version}`} details={details} />}
      {dependents.length > 0 && <Dependents dependents={dependents} />}
      {isComputed(record) && (
        <div class="pair">
          <Inputs details={details} />
          <Environment environment={record.environment} />
        </div>
      )}
    </main>
  );
}
