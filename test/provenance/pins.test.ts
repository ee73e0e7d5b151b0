import assert from "node:assert/strict";
import { parse } from "yaml";
import { pinsOf } from "../../src/core/provenance/export/pins";
import { portabilityOf } from "../../src/core/provenance/export/portable";
import { temporaryFolder } from "../support/folders";

const INSTALLED: Record<string, [channel: string, ...depends: string[]]> = {
  python: ["https://mirror.example/conda/conda-forge/linux-64", "libgcc"],
  libgcc: ["conda-forge"],
  pysam: ["https://conda.anaconda.org/bioconda/linux-64", "python >=3.12"],
  numpy: ["https://repo.anaconda.com/pkgs/main/linux-64", "python >=3.12"],
  cupy: ["conda-forge", "python >=3.12", "__cuda"],
  inotify: ["conda-forge", "python >=3.12", "__linux"],
  lab: ["https://conda.example/t/secret-token/ours/noarch", "python"],
};

describe("environment.yml", () => {
  it("names its channels, leaves out what belongs to one system, and says what another cannot install", async () => {
    const records = Object.entries(INSTALLED).map(([name, [channel, ...depends]]) => [
      `conda-meta/${name}-1.0-0.json`,
      JSON.stringify({ channel, depends }),
    ]);
    const snapshot = {
      ...{ interpreter: "python", environmentName: "lab", runtime: "python", version: "3.12.1" },
      ...{ platform: "linux", gitCommit: null },
      environmentRoot: temporaryFolder(Object.fromEntries(records)),
      condaPackages: Object.fromEntries(Object.keys(INSTALLED).map((name) => [name, "1.0"])),
      packages: { torch: "2.5.1+cu121", "nvidia-cublas-cu12": "12.1" },
    };
    const { text } = pinsOf([snapshot], {
      portability: await portabilityOf([snapshot], "import cupy"),
      notebook: null,
    });
    const pip = ['nvidia-cublas-cu12==12.1; sys_platform == "linux" and platform_machine == "x86_64"', "torch==2.5.1"];
    assert.deepEqual(parse(text), {
      name: "analysis",
      channels: ["conda-forge", "bioconda", "defaults"],
      dependencies: ["cupy=1.0", "lab=1.0", "numpy=1.0", "pysam=1.0", "python=1.0", "pip", { pip }],
    });
    assert.match(
      text,
      /^# This cannot be solved on Windows.*: pysam\.\n# .*one system.*: cupy\.\n# .*not public.*: lab\./,
    );
    assert.doesNotMatch(text, /example|secret/);
  });
});
