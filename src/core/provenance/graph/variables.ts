// The edges that variables make: from a statement that used a name to those that gave it its value.
import type { GenerationOrigin } from "../../../protocol/generation";
import { firstStatementOf, type BindingRow, type GraphTable } from "../../store/tables/graph";
import { ANY_NAME, SETTINGS, statementAt } from "../../store/tables/indexing";
import type { Bindings, Moment } from "./bindings";
import type { Cells } from "./cells";
import { junction, remembered, type Node, type StatementNode } from "./nodes";

export class Variables {
  readonly #values = new Map<BindingRow, Node>();
  readonly #given = new Map<string, Node>();
  readonly #hedged = new Map<Node, Node>();
  readonly #beginnings = new Map<string, StatementNode>();

  constructor(
    private readonly table: GraphTable,
    private readonly cells: Cells,
    private readonly bindings: Bindings,
  ) {}

  usedBy({ id, cell, uses }: StatementNode): Node[] {
    const moment = { generationId: cell.generationId, before: id };
    if (uses.includes(ANY_NAME)) return this.#everything(moment);
    const values = uses.flatMap((name) => (name === SETTINGS ? [] : (this.valueOf(name, moment) ?? [])));
    const settings = this.valueOf(SETTINGS, moment);
    return settings ? [...values, this.#asSetting(settings)] : values;
  }

  /** Undefined for a name that no cell bound, such as a builtin. */
  valueOf(name: string, moment: Moment): Node | undefined {
    const { generationId } = moment;
    const binding = this.bindings.last(name, moment);
    const opaque = this.bindings.last(ANY_NAME, moment);
    if (opaque && opaque.statement > (binding?.statement ?? -1)) return this.cells.statement(opaque.statement);
    return binding ? this.#value(generationId, binding) : this.#inherited(generationId, name);
  }

  /** The last opaque statement used all that came before it, so the search ends there. */
  #everything(moment: Moment): Node[] {
    const { generationId } = moment;
    const opaque = this.bindings.last(ANY_NAME, moment);
    const bindings = this.bindings.lastOfEach(opaque?.statement ?? -1, moment);
    const values = bindings.map((binding) => {
      const value = this.#value(generationId, binding);
      return binding.name === SETTINGS ? this.#asSetting(value) : value;
    });
    if (opaque) return [this.cells.statement(opaque.statement) ?? [], values].flat();
    const bound = new Set(bindings.map(({ name }) => name));
    const origin = this.cells.generation(generationId)?.origin;
    const given = origin?.names.flatMap((name) => (bound.has(name) ? [] : (this.#inherited(generationId, name) ?? [])));
    // A shared function brings the globals that it uses, and the statement that shared it used those too.
    const call = origin?.kind === "share" ? this.#sharing(generationId, origin) : undefined;
    return [...(given ?? []), ...(call ? [call.beginning] : []), ...values];
  }

  #asSetting(value: Node): Node {
    return remembered(this.#hedged, value, () => junction(() => [value], { maybe: "A setting that was in force" }));
  }

  #value(generationId: string, binding: BindingRow): Node {
    return remembered(this.#values, binding, () =>
      junction(() => this.#builders(generationId, binding, this.cells.statement(binding.statement))),
    );
  }

  #builders(generationId: string, { name, role }: BindingRow, statement: StatementNode | undefined): Node[] {
    if (!statement) return [];
    const { cell, id } = statement;
    // The statement at which a cell failed may not have got as far as its assignment.
    const finished = cell.status === "ok" || id !== cell.statements.at(-1)?.id;
    const replaces = finished && (role === "defines" || role === "imports");
    const earlier = replaces ? undefined : this.valueOf(name, { generationId, before: id });
    const own =
      role === "prepares"
        ? [junction(() => [statement], { only: "replay" })]
        : role === "imports" && statement.line === null
          ? importsOf(statement)
          : [statement];
    return earlier ? [earlier, ...own] : own;
  }

  /** The value that a generation began with, from a checkpoint or from its parent. */
  #inherited(generationId: string, name: string): Node | undefined {
    const origin = this.cells.generation(generationId)?.origin;
    const cell = origin?.names.includes(name) ? this.cells.get(origin.asOfCellId) : undefined;
    if (!origin || !cell) return undefined;
    return remembered(this.#given, `${generationId} ${name}`, () =>
      junction(() => {
        if (origin.kind === "share") return this.#shared(generationId, origin, name);
        const after = { generationId: cell.generationId, before: firstStatementOf(cell.seq + 1) };
        return [this.valueOf(name, after) ?? []].flat();
      }),
    );
  }

  /** Variables are shared in the middle of a statement. What it goes on to do with the child's work is not in them. */
  #sharing(child: string, origin: GenerationOrigin): Record<"caller" | "beginning", StatementNode> | undefined {
    const caller = statementAt(this.cells.get(origin.asOfCellId)?.statements ?? [], origin.line);
    if (!caller) return undefined;
    const until = (): number => this.table.cellsOf(child, { limit: 1 })[0]?.seq ?? Infinity;
    return { caller, beginning: remembered(this.#beginnings, child, () => ({ ...caller, until: until() })) };
  }

  #shared(child: string, origin: GenerationOrigin, name: string): Node[] {
    const { caller, beginning } = this.#sharing(child, origin) ?? {};
    if (!caller || !beginning) return [];
    const { generationId } = caller.cell;
    const call = junction(() => [caller], { only: "replay" });
    if (caller.uses.includes(ANY_NAME)) return [call, beginning];
    const binding = this.bindings.last(name, { generationId, before: caller.id + 1 });
    if (binding?.statement === caller.id) return [call, ...this.#builders(generationId, binding, beginning)];
    return [call, this.valueOf(name, { generationId, before: caller.id }) ?? []].flat();
  }
}

/** In a cell that counts as one statement, an import brings the user's modules, and perhaps what those read. */
function importsOf(statement: StatementNode): Node[] {
  const { true: modules = [], false: others = [] } = Object.groupBy(statement.reads, ({ input }) =>
    String(input.path.endsWith(".py")),
  );
  const perhaps = modules.length > 0 ? [junction(() => others, { maybe: "A module that it used" })] : [];
  return [junction(() => [statement], { only: "replay" }), ...modules, ...perhaps];
}
