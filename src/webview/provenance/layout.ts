import { Graph, layout } from "@dagrejs/dagre";
import type { Lineage, LineageEdge, LineageNode } from "../../protocol/lineage";

interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** `x` and `y` are a node's top left corner. */
  nodes: (Point & { node: LineageNode; width: number; height: number })[];
  /** `path` is SVG path data. */
  edges: (LineageEdge & { path: string })[];
}

const SIZES = { cell: { width: 224, height: 44 }, file: { width: 184, height: 28 } };
const MARGIN = 14;

/** Places the nodes from top to bottom, sources first. */
export function layOut({ nodes, edges }: Lineage): Layout {
  const drawn = withoutShortcuts(edges);
  const graph = new Graph<object, Partial<Point> & { width: number; height: number }, { points?: Point[] }>();
  const frame = { ranksep: 24, nodesep: 16, edgesep: 14, marginx: MARGIN, marginy: MARGIN, width: 0, height: 0 };
  graph.setGraph(frame);
  for (const node of nodes) graph.setNode(node.id, { ...SIZES[node.type] });
  for (const { from, to } of drawn) graph.setEdge(from, to, {});
  layout(graph);

  const boxOf = (id: string): Point & { width: number; height: number } => {
    const { x = 0, y = 0, width, height } = graph.node(id);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const route = ({ from, to }: LineageEdge): string => {
    const [source, target] = [boxOf(from), boxOf(to)];
    const bends = graph.edge(from, to).points?.slice(1, -1) ?? [];
    const port = (box: typeof source, towards: Point | undefined): number =>
      Math.min(Math.max(towards?.x ?? 0, box.x + box.width * 0.2), box.x + box.width * 0.8);
    const start = { x: port(source, bends[0]), y: source.y + source.height };
    const end = { x: port(target, bends.at(-1)), y: target.y - 2 };
    // The first and last bends lie between two rows, where one curve is smoother without them.
    return curveThrough([start, ...bends.slice(1, -1), end]);
  };
  return {
    width: frame.width,
    height: frame.height,
    nodes: nodes.map((node) => ({ node, ...boxOf(node.id) })),
    edges: drawn.map((edge) => ({ ...edge, path: route(edge) })),
  };
}

/** Drops an edge between cells that a longer chain already implies. Otherwise the imports would point at every cell. */
function withoutShortcuts(edges: LineageEdge[]): LineageEdge[] {
  const into = Map.groupBy(edges, ({ to }) => to);
  const known = new Map<string, Set<string>>();
  const ancestorsOf = (id: string): Set<string> => {
    const found = known.get(id) ?? new Set(into.get(id)?.flatMap(({ from }) => [from, ...ancestorsOf(from)]));
    known.set(id, found);
    return found;
  };
  const implied = (edge: LineageEdge): boolean =>
    into.get(edge.to)?.some(({ from, kind }) => kind === "variables" && ancestorsOf(from).has(edge.from)) ?? false;
  return edges.filter((edge) => edge.kind !== "variables" || !implied(edge));
}

function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const previous = points[index - 1];
      if (!previous) return `M${x},${y}`;
      const middle = previous.y + (y - previous.y) * 0.4;
      return `C${previous.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join("");
}
