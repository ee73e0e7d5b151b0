import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { AssayError, messageOf } from "../../../base/errors";
import { assayHome } from "../../../base/home";
import type { Log } from "../../../base/log";
import { showName } from "../../../base/text";
import { pathArgument } from "../files/arguments";
import { Confinement } from "../files/confinement";
import { readDocument } from "../files/open-file";
import { withExplainedErrors } from "../files/system-errors";
import { Walk } from "../files/walk";
import { defineTool, type Tool } from "../tool";
import type { SkillFile } from "./skill-file";

const MAX_SKILLS = 200;
const MAX_CHARS = 50_000;
const MAX_FILES_LISTED = 50;
const SKILL_FILE = /^skill\.md$/i;

interface Skill extends SkillFile {
  folder: string;
}

/** The skills of the workspace and of the user. They are read at each use, so an edit counts at once. */
export class Skills {
  readonly tool: Tool = defineTool({
    name: "load_skill",
    description: "Gives the instructions of one of the listed skills. Load a skill before a task that it describes.",
    effect: "read",
    arguments: {
      name: z.string().min(1).max(200),
      file: pathArgument.optional().describe("Another text file in the skill's folder, to read in their place."),
    },
    prepare: ({ name, file }) => ({
      run: async (signal) => ({
        text: file ? await this.#readFile(name, file) : await this.load(name, signal),
        detail: showName(file ? `${name}: ${file}` : name),
      }),
    }),
  });

  readonly #workspace: string;
  readonly #log: Log;
  readonly #warned = new Set<string>();
  /** Why skills were last left out, by the names of their folders. */
  #problems = new Map<string, string>();

  constructor(options: { workspace: string; log: Log }) {
    this.#workspace = options.workspace;
    this.#log = options.log;
  }

  /** Sorted by name. A skill that cannot be read is left out, with one warning. */
  async list(): Promise<{ name: string; description: string }[]> {
    return (await this.#discover()).map(({ name, description }) => ({ name, description }));
  }

  /** The skill's instructions, and the names of the files that come with them. */
  async load(name: string, signal: AbortSignal = new AbortController().signal): Promise<string> {
    const { body, folder } = await this.#find(name);
    const confinement = await confineTo(folder);
    const walk = new Walk(confinement, { maxDepth: 3, maxEntries: MAX_FILES_LISTED, hidden: false });
    const files: string[] = [];
    for await (const { kind, shown } of walk.entries({ real: folder, shown: "." }, signal)) {
      if (kind === "file" && !SKILL_FILE.test(shown)) files.push(showName(shown));
    }
    if (files.length === 0) return body;
    return `${body}\n\n[The skill's folder is ${folder}. load_skill can read its files: ${files.join(", ")}]`;
  }

  async #readFile(name: string, file: string): Promise<string> {
    const confinement = await confineTo((await this.#find(name)).folder);
    const place = await confinement.resolve(file, "read").catch((cause: unknown) => {
      const remedy = "Name a file that loading the skill lists.";
      throw new AssayError("tool.skill", `${file} is not a file of the skill ${name}.`, { remedy, cause });
    });
    return withExplainedErrors(file, () => readDocument(place, MAX_CHARS));
  }

  async #find(name: string): Promise<Skill> {
    const skills = await this.#discover();
    const skill = skills.find((candidate) => candidate.name === name.normalize());
    if (skill) return skill;
    const broken = this.#problems.get(name);
    if (broken !== undefined)
      throw new AssayError("usage.skill", broken, { remedy: "Correct its SKILL.md, and load it again." });
    throw new AssayError("usage.skill", `There is no skill called ${JSON.stringify(name)}.`, {
      remedy:
        skills.length > 0
          ? `The skills are: ${skills.map((known) => known.name).join(", ")}.`
          : "Add one as .agents/skills/NAME/SKILL.md, in the workspace or your home folder.",
    });
  }

  async #discover(): Promise<Skill[]> {
    const skills = new Map<string, Skill>();
    const problems = new Map<string, string>();
    for (const folder of await skillFolders(this.#workspace)) {
      if (skills.size === MAX_SKILLS) {
        this.#warn(`Only the first ${MAX_SKILLS} skills are used.`);
        break;
      }
      try {
        const skill = await readSkill(folder);
        if (skill && !skills.has(skill.name)) skills.set(skill.name, skill);
      } catch (error) {
        const problem = `The skill in ${folder} is left out. ${messageOf(error)}`;
        problems.set(basename(folder), problem);
        this.#warn(problem);
      }
    }
    this.#problems = problems;
    return [...skills.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
  }

  #warn(message: string): void {
    if (!this.#warned.has(message)) this.#log.warn(message);
    this.#warned.add(message);
  }
}

/** In order of precedence. */
async function skillFolders(workspace: string): Promise<string[]> {
  const roots = new Set([
    ...[".assay", ".agents", ".claude", ".github", "."].map((folder) => join(workspace, folder, "skills")),
    join(assayHome(), "skills"),
    ...[".agents", ".claude"].map((folder) => join(homedir(), folder, "skills")),
  ]);
  const inside = async (root: string): Promise<string[]> => (await namesIn(root)).map((name) => join(root, name));
  return (await Promise.all([...roots].map(inside))).flat();
}

async function readSkill(folder: string): Promise<Skill | undefined> {
  const name = (await namesIn(folder)).find((candidate) => SKILL_FILE.test(candidate));
  if (name === undefined) return undefined;
  const real = await realpath(join(folder, name));
  // A link in a cloned repository could otherwise send any of the user's files to the model.
  if (!SKILL_FILE.test(basename(real))) throw new Error(`${name} is a link to a file of another name.`);
  const text = await readDocument({ real, shown: name }, MAX_CHARS);
  const { parseSkillFile } = await import("./skill-file");
  return { ...parseSkillFile(text, basename(folder)), folder: dirname(real) };
}

async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort();
}

function confineTo(folder: string): Promise<Confinement> {
  return Confinement.of({ workspace: folder, dataFolders: () => [] });
}
