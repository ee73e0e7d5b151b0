// The kernels of an export, and the order of their cells. As in a replay, a child's cells run inside the `host` call
// that waited for them.
import type { Answer } from "../../store/schema/trace";
import { childrenMadeBy } from "../recipe/children";
import type { Cells, RecipeCell, RecipeGeneration } from "../recipe/recipe";
import { literal } from "./literals";

interface Turn {
  cell: RecipeCell;
  /** The cells of other kernels for which it waited. */
  meanwhile: RecipeCell[];
  /** Other cells of its kernel run inside a call, so its variables are not the program's own. */
  isApart: boolean;
}

const BEFORE_ANSWER =
  'lambda answer: ([_assay.kernel(child) for child in answer["children"]], _assay.advance(answer.get("afterSeq", 0)))';

export class Kernels {
  readonly turns: Turn[];
  readonly areSeveral: boolean;
  readonly areSeveralInR: boolean;
  readonly #generations: Map<string, RecipeGeneration & { number: number }>;
  readonly #firstCells: Map<string, RecipeCell>;

  constructor(private readonly recipe: Cells) {
    const { cells, generations } = recipe;
    this.#generations = new Map(generations.map((each, index) => [each.generationId, { ...each, number: index + 1 }]));
    this.#firstCells = new Map(cells.toReversed().map((cell) => [cell.generationId, cell]));
    this.turns = turnsOf(cells);
    const inPython = new Set(cells.filter((cell) => !this.isR(cell)).map(({ generationId }) => generationId));
    const inR = new Set(cells.filter((cell) => this.isR(cell)).map(({ generationId }) => this.rNumberOf(generationId)));
    this.areSeveral = inPython.size > 1 || this.turns.length < cells.length;
    this.areSeveralInR = inR.size > 1;
  }

  isR({ generationId }: RecipeCell): boolean {
    return this.#generations.get(generationId)?.language === "r";
  }

  numberOf(generationId: string): number {
    return this.#generations.get(generationId)?.number ?? 0;
  }

  /** A restored R generation goes on in the kernel of the one before it. */
  rNumberOf(generationId: string): number {
    const earlier = this.#generations.get(generationId)?.origin?.generationId ?? "";
    return this.#generations.has(earlier) ? this.rNumberOf(earlier) : this.numberOf(generationId);
  }

  isFirstAfterRestore(cell: RecipeCell): boolean {
    return (
      this.#firstCells.get(cell.generationId) === cell &&
      this.#generations.get(cell.generationId)?.origin?.kind === "checkpoint"
    );
  }

  /** Python that says what each kernel starts with: variables from another, and the answers of its `host`. */
  setup(): string[] {
    const { cells, generations } = this.recipe;
    const origins = generations.flatMap(({ generationId, language, origin }) =>
      language === "python" && origin && this.#generations.has(origin.generationId)
        ? `${this.numberOf(generationId)}: (${this.numberOf(origin.generationId)}, ${JSON.stringify(origin.names)})`
        : [],
    );
    const hosts = [...Map.groupBy(cells, ({ generationId }) => generationId)].flatMap(([generationId, own]) => {
      const answers = own.flatMap((cell) => cell.answers.map((answer) => this.#withChildren(cell, answer)));
      if (answers.length === 0) return [];
      const recorded = literal(JSON.stringify(answers));
      return this.areSeveral
        ? `_assay.give_host(${this.numberOf(generationId)}, ${recorded}, ${BEFORE_ANSWER})`
        : `_assay.give_host(0, ${recorded})`;
    });
    return [...(this.areSeveral ? [`_assay.use_kernels({${origins.join(", ")}})`] : []), ...hosts];
  }

  #withChildren(cell: RecipeCell, answer: Answer): Answer & { children: number[]; agentId: string | undefined } {
    const made = answer.method === "delegate" ? childrenMadeBy(cell, answer, this.recipe.generations) : [];
    const agentId = answer.method === "submit_output" ? this.#generations.get(cell.generationId)?.agentId : undefined;
    return { ...answer, agentId, children: made.map(({ generationId }) => this.numberOf(generationId)) };
  }
}

function turnsOf(cells: RecipeCell[]): Turn[] {
  const pending = new Set(cells);
  const turns: Omit<Turn, "isApart">[] = [];
  for (const cell of pending) {
    pending.delete(cell);
    const until = cell.answers.reduce((last, { afterSeq = 0 }) => Math.max(last, afterSeq), 0);
    const waitedFor = ({ seq, generationId }: RecipeCell): boolean =>
      seq <= until && generationId !== cell.generationId;
    const meanwhile = until > cell.seq ? [...pending].filter(waitedFor) : [];
    for (const other of meanwhile) pending.delete(other);
    turns.push({ cell, meanwhile });
  }
  const apart = new Set(turns.flatMap(({ meanwhile }) => meanwhile.map(({ generationId }) => generationId)));
  return turns.map((turn) => ({ ...turn, isApart: apart.has(turn.cell.generationId) }));
}
