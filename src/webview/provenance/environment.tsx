import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import { describeCommit, type ArtifactEnvironment } from "../../protocol/artifact";
import { Icon } from "../shared/controls";
import { LANGUAGE_NAMES } from "../shared/format";
import { Table } from "./preview";
import { Fields, Section } from "./section";

export function Environment({ environment }: { environment: ArtifactEnvironment }): VNode {
  const { environmentName, runtime, version, interpreter, platform, provenance } = environment;
  const [query, setQuery] = useState("");
  const packages = Object.entries({ ...environment.condaPackages, ...environment.packages }).sort(([a], [b]) =>
    a.localeCompare(b),
  );
  const matches = packages.filter(([name]) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const fields = {
    Name: environmentName,
    Runtime: version && `${LANGUAGE_NAMES[runtime === "r" ? "r" : "python"]} ${version}`,
    Interpreter: interpreter && <code>{interpreter}</code>,
    Platform: platform,
    "Git commit": describeCommit(environment),
  };
  const tag =
    provenance === "recorded" ? (
      <span class="tag" title="The kernel that wrote the file reported this">
        <Icon name="check" tone="good" /> Recorded
      </span>
    ) : (
      <span class="tag" title="No kernel is known to have written the file">
        <Icon name="warning" tone="caution" /> Assumed
      </span>
    );
  return (
    <Section title="Environment" aside={tag}>
      <Fields fields={fields} />
      {packages.length > 0 && (
        <div class="packages">
          <input
            type="text"
            aria-label="Filter packages"
            placeholder={`Filter ${counted(packages.length, "package")}`}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
          <div class="card scrolls" tabIndex={0}>
            <Table rows={[["Package", "Version"], ...matches]} />
          </div>
        </div>
      )}
    </Section>
  );
}
