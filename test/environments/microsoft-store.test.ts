import assert from "node:assert/strict";
import { join } from "node:path";
import { needs } from "../support/needs";
import { asAppAliases } from "./app-aliases";
import { User } from "./user";

const FAMILY = "PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0";
const PYTHON =
  "/Program Files/WindowsApps/PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64__qbz5n2kfra8p0/python3.12.exe";
const OPENS_THE_STORE =
  "/Program Files/WindowsApps/Microsoft.DesktopAppInstaller_1.21.10120.0_x64__8wekyb3d8bbwe/AppInstallerPythonRedirector.exe";

/** A Windows user with these aliases, whose folder is on PATH. */
function withAliases(targets: Record<string, string>, work: (user: User, folder: string) => Promise<void>) {
  const user = new User();
  const LOCALAPPDATA = join(user.home, "AppData", "Local");
  const folder = join(LOCALAPPDATA, "Microsoft", "WindowsApps");
  const machine = { platform: "win32" as const, home: user.home, variables: { LOCALAPPDATA, PATH: folder } };
  Object.defineProperty(user, "machine", { value: machine });
  const aliases = Object.entries(targets).map(([name, target]) => [user.write(join(folder, name), ""), target]);
  return asAppAliases(Object.fromEntries(aliases), () => work(user, folder));
}

describe("Python from the Microsoft Store", () => {
  const installed = { "python3.12.exe": PYTHON, [`${FAMILY}/python.exe`]: PYTHON };

  it("is one environment under all its aliases, with the packages that pip put beside it", () =>
    withAliases({ ...installed, "python.exe": PYTHON }, async (user, folder) => {
      const site = join(folder, "../../Packages", FAMILY, "LocalCache/local-packages/Python312/site-packages");
      user.write(join(site, "pandas-2.2.0.dist-info", "METADATA"), "");
      const catalog = user.catalog();
      const listed = (await catalog.list()).filter(({ root }) => root.startsWith(user.home));
      assert.deepEqual(
        listed.map(({ name, version, interpreter }) => [name, version, interpreter]),
        [["store-python3.12", "3.12", join(folder, FAMILY, "python.exe")]],
      );
      assert.deepEqual(await catalog.default(), listed[0]);
      assert.deepEqual(await catalog.resolve(join(folder, "python3.12.exe")), listed[0]);
      assert.deepEqual(await catalog.packages(listed[0]), { pandas: "2.2.0" });
    }));

  it("is the default although python.exe only opens the Store", () =>
    withAliases({ ...installed, "python.exe": OPENS_THE_STORE }, async (user) => {
      needs("Windows");
      assert.equal((await user.catalog().default())?.name, "store-python3.12");
    }));

  it("is not offered where it is not installed", () =>
    withAliases({ "python.exe": OPENS_THE_STORE, "python3.exe": OPENS_THE_STORE }, async (user, folder) => {
      assert.equal(await user.catalog().default(), null);
      await assert.rejects(user.catalog().resolve(join(folder, "python.exe")), { code: "usage.unknown-environment" });
    }));
});
