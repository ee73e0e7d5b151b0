import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TOOLCHAIN } from "../../scripts/setup/programs.mjs";
import { temporaryFolder } from "../support/folders";
import { startDaemon } from "./daemons";

/** Serves Docker's API from the tests' own Podman, and points the `docker` client at that socket and no other. */
export async function serveDockerApi() {
  const folder = temporaryFolder();
  const socket = join(folder, "docker.sock");
  // The set-up puts a client there if the machine has none.
  process.env.PATH += delimiter + join(TOOLCHAIN, "docker", "bin");
  for (const name of Object.keys(process.env)) if (name.startsWith("DOCKER_")) delete process.env[name];
  Object.assign(process.env, { DOCKER_HOST: `unix://${socket}`, DOCKER_CONFIG: join(folder, "config") });
  return startDaemon(["podman", "system", "service", "--time=0", `unix://${socket}`], () => existsSync(socket));
}
