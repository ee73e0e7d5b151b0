import { assetPath } from "../../../base/assets";

export interface TourStep {
  /** The first line of its cell, by which the step is recognised in a conversation. */
  heading: string;
  /** Given what the earlier cells printed. It holds no number of its own. */
  say(facts: Facts): string;
  code(): string;
  /** Matches what the cell prints when it succeeds. Its named groups become facts. */
  prints: RegExp;
}

export type Facts = (name: string) => string;

export const STEPS: TourStep[] = [
  {
    heading: "# Look at the file",
    say: () =>
      "This is a scripted tour: these replies are written in advance and no model is contacted, but the cells really " +
      "run, on your interpreter. The question is **which year was wettest in Seattle?**\n\n" +
      "An analysis starts with a look at the file. Each cell waits for your approval, unless you have turned that off.",
    // A JSON string is also a Python string, whatever the path holds.
    code: () => `import csv

path = ${JSON.stringify(assetPath("examples", "weather", "seattle-weather.csv"))}
with open(path, newline="", encoding="utf-8") as file:
    days = list(csv.DictReader(file))

print(f"{len(days)} days, from {days[0]['date']} to {days[-1]['date']}")
print("Columns:", ", ".join(days[0]))`,
    prints: /(?<days>\d+) days, from \d/,
  },
  {
    heading: "# Add up each year",
    say: (fact) =>
      `The file has ${fact("days")} days. The kernel keeps its variables, so the next cell uses \`days\` without ` +
      "reading the file again. A value that can show itself as HTML, as a DataFrame does, appears as a table.",
    code: () => `from collections import Counter

rain, wet_days = Counter(), Counter()
for day in days:
    year, millimetres = day["date"][:4], float(day["precipitation"])
    rain[year] += millimetres
    wet_days[year] += millimetres > 0

ranked = rain.most_common()
for title, (year, total) in zip(["Wettest", "Second", "Driest"], [ranked[0], ranked[1], ranked[-1]]):
    print(f"{title}: {year}, with {total:.1f} mm on {wet_days[year]} days")


class YearTable:
    def __repr__(self):
        return "<table of precipitation by year>"

    def _repr_html_(self):
        head = "<tr><th>Year</th><th>Precipitation (mm)</th><th>Wet days</th></tr>"
        rows = [f"<tr><td>{y}</td><td>{rain[y]:.1f}</td><td>{wet_days[y]}</td></tr>" for y in sorted(rain)]
        return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"


YearTable()`,
    prints: new RegExp(
      ["Wettest", "Second", "Driest"]
        .map(
          (rank) => String.raw`${rank}: (?<${rank}Year>\d+), with (?<${rank}Mm>[\d.]+) mm on (?<${rank}Days>\d+) days`,
        )
        .join(String.raw`\s+`),
    ),
  },
  {
    heading: "# Draw the totals",
    say: (fact) =>
      `${fact("WettestYear")} leads. A figure shows by how much. This one is drawn with the standard library alone; ` +
      "figures from matplotlib, Plotly or ggplot appear in the same way.",
    code: () => `class RainChart:
    def __repr__(self):
        return "<bar chart of precipitation by year>"

    def _repr_svg_(self):
        most = max(rain.values())
        shapes = ['<rect width="420" height="260" fill="white"/>']
        shapes.append('<text x="210" y="24" font-weight="bold">Precipitation in Seattle (mm)</text>')
        for position, year in enumerate(sorted(rain)):
            x, height = 75 + 90 * position, 170 * rain[year] / most
            colour = "#1f6fb2" if rain[year] == most else "#9dbfdd"
            shapes.append(f'<rect x="{x - 32}" y="{230 - height:.1f}" width="64" height="{height:.1f}" fill="{colour}"/>')
            shapes.append(f'<text x="{x}" y="{224 - height:.1f}">{rain[year]:.1f}</text>')
            shapes.append(f'<text x="{x}" y="248">{year}</text>')
        frame = 'xmlns="http://www.w3.org/2000/svg" width="420" height="260" viewBox="0 0 420 260"'
        style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
        return f"<svg {frame} {style}>{''.join(shapes)}</svg>"


print(f"Lead over the second: {ranked[0][1] - ranked[1][1]:.1f} mm")
RainChart()`,
    prints: /Lead over the second: (?<leadMm>[\d.]+) mm/,
  },
];

export function answer(fact: Facts): string {
  return (
    `**${fact("WettestYear")} was the wettest year**, with ${fact("WettestMm")} mm of precipitation on ` +
    `${fact("WettestDays")} days. That is only ${fact("leadMm")} mm more than ${fact("SecondYear")}, which had ` +
    `${fact("SecondMm")} mm. The driest was ${fact("DriestYear")}, with ${fact("DriestMm")} mm.\n\n` +
    "Every number here was printed by a cell above, and `days` and `rain` are still in the kernel. " +
    "That ends the scripted tour. Run code of your own, or connect a model and ask about your data."
  );
}
