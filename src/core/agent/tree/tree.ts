import pLimit from "p-limit";
import { Approvals } from "../approvals";
import { WorkspaceFacts } from "../workspace-facts";
import type { Tree } from "./agent";
import { Child } from "./child";
import { ChildSemaphore } from "./semaphore";
import type { Services } from "./services";

/** A session's tree, with no agent in it yet. */
export function createTree(services: Services): Tree {
  const { settings } = services;
  const subCalls = pLimit(1);
  return {
    services,
    agents: new Map(),
    approvals: new Approvals(services),
    semaphore: new ChildSemaphore(() => settings.config.limits.liveKernels),
    workspaceFacts: new WorkspaceFacts({ ...services, skills: services.toolbox.skills }),
    get subCalls() {
      subCalls.concurrency = settings.config.limits.subCalls;
      return subCalls;
    },
    newChild: (parent, setup) => new Child(parent, setup),
  };
}
