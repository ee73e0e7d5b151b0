import assert from "node:assert/strict";
import { thisMachine } from "../../src/core/environments/machine";
import type { Policy } from "../../src/core/sandbox/policy";
import { seatbeltArguments } from "../../src/core/sandbox/seatbelt";
import { requireMechanism } from "../../src/core/sandbox/support";

const workspace = '/Users/ada/a") (allow default) ("';
const policy: Policy = {
  workspace,
  writable: [workspace],
  guarded: [`${workspace}/.git`, `${workspace}/envs/mine`],
  hidden: ["/Users/ada/.ssh"],
  needed: [],
  temporary: "/made-up/assay-kernel-1",
  network: false,
};

/** The rules in order, with their parameters filled in. */
async function rulesOf(changes: Partial<Policy> = {}) {
  const [, profile, ...definitions] = await seatbeltArguments({ ...policy, ...changes });
  const valueOf = (_: string, index: string) => definitions[Number(index)].replace(`-DP${index}=`, "");
  return { profile, rules: profile.replace(/\(param "P(\d+)"\)/g, valueOf).split("\n") };
}

describe("The Seatbelt profile", () => {
  it("puts each refusal after the permission that it narrows, and no path in its text", async () => {
    const { profile, rules } = await rulesOf();
    assert.doesNotMatch(profile, /ada|allow default/);
    assert.deepEqual(rules.slice(-6), [
      `(allow file-write* (subpath ${workspace}))`,
      "(allow file-write* (subpath /made-up/assay-kernel-1))",
      `(deny file-write* (subpath ${workspace}/.git))`,
      `(deny file-write* (subpath ${workspace}/envs/mine))`,
      `(deny file-write-unlink (literal ${workspace}/envs))`,
      "(deny file-read* file-write* (subpath /Users/ada/.ssh))",
    ]);
  });

  it("opens the network only when allowed", async () => {
    assert.doesNotMatch((await rulesOf()).profile, /remote ip/);
    assert.match((await rulesOf({ network: true })).profile, /allow network-outbound \(remote ip/);
  });

  it("lets a replay write its scratch folder and not the workspace", async () => {
    const { rules } = await rulesOf({ writable: [], standIn: "/made-up/replay" });
    const writable = rules.flatMap((rule) => /^\(allow file-write\* \(subpath (.*)\)\)$/.exec(rule)?.[1] ?? []);
    assert.deepEqual(writable, ["/made-up/replay", policy.temporary]);
  });
});

describe("The sandbox on Windows", () => {
  it("is refused, with a way on", () =>
    assert.rejects(requireMechanism(workspace, { ...thisMachine(), platform: "win32" }), /nothing was run.*WSL/));
});
