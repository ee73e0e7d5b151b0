import { existsSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { startDaemon } from "./daemons";

/** Serves Docker's API from the tests' own Podman, and points the `docker` client at that socket and no other. */
export async function serveDockerApi() {
  const folder = temporaryFolder();
  const socket = join(folder, "docker.sock");
  for (const name of Object.keys(process.env)) if (name.startsWith("DOCKER_")) delete process.env[name];
  Object.assign(process.env, { DOCKER_HOST: `unix://${socket}`, DOCKER_CONFIG: join(folder, "config") });
  return startDaemon(["podman", "system", "service", "--time=0", `unix://${socket}`], () => existsSync(socket));
}
