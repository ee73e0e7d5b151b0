// A small study, on the standard library alone.
export const rain = (last: number) => `site,mm\nnorth,1200.4\nnorth,1265.2\nsouth,800.5\nsouth,${last}\n`;

export const ANALYSIS = `import csv, statistics
rows = list(csv.DictReader(open("rain.csv")))
mean = lambda site: statistics.mean(float(row["mm"]) for row in rows if row["site"] == site)
print(f"north mean: {mean('north'):.2f}")
print(f"south mean: {mean('south'):.2f}")
print("south share:", mean("south") / (mean("north") + mean("south")))
with open("rain plot.png", "w") as figure: figure.write(str(mean("south")))`;

export const PAPER = `# 3.1 Results

The north had a mean of 1,232.8 mm in 2014, and the south 828.0 mm, a share of
40.2% (Figure 2) [12]. Lee (2019) reports 77.7 mm.

![Rain](<../rain plot.png>)
`;
