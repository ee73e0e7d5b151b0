import { abortable } from "../../base/waiting";
import type { Environment } from "../../protocol/environment";
import type { ToolSpec } from "../../protocol/model";
import type { Tool } from "../tools/tool";
import { FINALIZE_RESPONSE, RUN_CELL } from "./loop-tools";
import { brief, type Opening } from "./news";
import { promptSections, type DescribedEnvironment } from "./prompt";
import type { Run } from "./run";
import type { WorkspaceFacts } from "./surroundings";
import type { Agent } from "./tree/agent";

/** What the model is given at each turn of one run, beside the conversation. */
export class Briefing {
  readonly #specs: ToolSpec[];

  private constructor(
    private readonly agent: Agent,
    private readonly run: Run,
    private readonly facts: WorkspaceFacts,
    readonly tools: Tool[],
  ) {
    const offered = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
    const cells = run.model().info.cells === "tool" ? [RUN_CELL] : [];
    this.#specs = [...cells, ...offered, ...(agent.assignment?.schema === undefined ? [FINALIZE_RESPONSE] : [])];
  }

  static async gather(agent: Agent, run: Run): Promise<Briefing> {
    agent.services.checkTrust();
    const facts = await abortable(agent.tree.surroundings.facts(), run.signal);
    const { tools, warnings } = await agent.services.toolbox.tools(run.signal);
    if (!agent.assignment) for (const warning of warnings) agent.transcript.warn(warning);
    return new Briefing(agent, run, facts, tools);
  }

  /** Names the environment that the next cell would run on, which may have changed since the last turn. */
  async opening(): Promise<Opening> {
    const { agent, run } = this;
    const { environments, settings, workspace } = agent.services;
    const selection = await agent.runner.selection(run.signal);
    const [python, r] = await Promise.all([
      this.#describe(selection.python),
      environments.rFor(selection, run.signal).then((found) => this.#describe(found)),
    ]);
    const sections = promptSections({
      ...this.facts,
      workspace,
      today: new Date().toLocaleDateString("sv"),
      python,
      r,
      cells: run.model().info.cells,
      sandboxed: settings.approval === "sandbox",
      dataFolders: settings.config.tools.dataFolders,
      mayDelegate: agent.depth < settings.config.limits.depth,
      context: agent.runner.context?.description ?? null,
      assignment: agent.assignment,
    });
    return brief(agent.transcript, sections, this.#specs);
  }

  async #describe(environment: Environment | null): Promise<DescribedEnvironment | null> {
    if (!environment) return null;
    return {
      ...environment,
      packages: await abortable(this.agent.tree.surroundings.packages(environment), this.run.signal),
    };
  }
}
