// What the R worker reports, before Assay chooses which findings to say.
import assert from "node:assert/strict";
import { r, startR } from "../r/kernel";
import type { TestKernel } from "../support/kernel";
import { R_FAULTS } from "./corpus";

const COUNTIES = Array.from({ length: 3141 }, (_, n) => {
  const [fips, day] = [String(2013 + n * 10).padStart(5, "0"), String(1 + (n % 12)).padStart(2, "0")];
  return `${fips},s${n % 50},${day}/03/2021,${n % 100 ? 10 + (n % 20) : -999}`;
});
const FILES = {
  "counties.csv": ["fips,state,date,rate", ...COUNTIES, ""].join("\n"),
  "fit.R": "fit_ozone <- function(table) {\n  lm(Ozone ~ Wind, table)\n}\n",
};
const SETUP = "suppressMessages(library(dplyr))";

describe("the watching of tables in R", () => {
  let kernel: TestKernel;

  before(async () => {
    kernel = await startR(SETUP, { files: FILES, keep: true });
  });
  after(() => kernel.factory.close());

  async function watch(code: string) {
    const { status, error, findings, rows } = await kernel.run(code);
    assert.equal(status, "ok", error?.traceback);
    assert.equal(await kernel.value(R_FAULTS), "NULL");
    return {
      findings: findings.map(({ line, kind, message }) => `${line} ${kind}: ${message}`),
      rows: rows.map(({ line, operation, before, after, path, detail, times, unseen }) =>
        [line, operation, `${before}>${after}`, path ?? detail, times && `x${times}`, unseen && "unseen"]
          .filter(Boolean)
          .join(" "),
      ),
    };
  }

  it("finds lost zeros, a code for missing, a join that multiplies and misread dates, in one cell", async () => {
    const { findings } = await watch(`counties <- read.csv("counties.csv")
months <- data.frame(state = paste0("s", 0:2399 %% 50), month = 1:2400)
joined <- merge(counties, months, by = "state")
dates <- as.Date(counties$date)
mean(counties$rate)`);
    assert.deepEqual(findings, [
      "1 sentinel: `rate` of counties.csv has -999, which looks like a code for missing, in 32 of 3,141 rows, while its other values run from 10 to 29.",
      "1 misread: `fips` of counties.csv was read as numbers, so 799 of its first 1,000 values lost their leading zeros, as 02013 became 2013.",
      '3 join-multiplied: The inner join on `state` made 150,768 rows from 3,141, because 50 keys ("s0", "s1", "s2" and 47 more) repeat on both sides.',
      '4 misread: The 3,141 dates in `date` were read with the year first: "02/03/2021" became 0002-03-20.',
    ]);
  });

  it("finds rows that a join, a fit or a conversion loses", async () => {
    const { findings } = await watch(`sites <- data.frame(id = c("A1", "b2", "C3"), depth = c("1.5", "<1", "n/a"))
inner_join(sites, data.frame(id = c("A1", "B2", "C3")), by = "id")
source("fit.R", keep.source = TRUE)
fit <- fit_ozone(airquality)
sites$depth <- as.numeric(sites$depth)
numbers <- lapply(list(size = c("1", "large")), as.numeric)`);
    assert.deepEqual(findings, [
      '2 join-unmatched: The inner join on `id` dropped 1 of 3 rows of the left table for want of a match ("b2"); some keys differ from the other table\'s only by case.',
      "4 rows-dropped: The fit of `Ozone ~ Wind` left out 37 of 153 rows for missing values in `Ozone` (fit.R, line 2).",
      '5 values-coerced: Making numbers of `depth` turned 1 of 3 values into NA, such as "<1".',
      '6 values-coerced: Making numbers of `size` turned 1 of 2 values into NA, such as "large".',
    ]);
  });

  it("finds what lookups, tests of pairs, silenced conversions and a missed header lose", async () => {
    const { findings } =
      await watch(`d <- data.frame(k = c("a", "B", "c", "c"), x = c("1", "<2", "3", "4"), g = c(1, NA, 1, 2))
sizes <- c(a = 1, b = 2, c = 3)
d$size <- unname(sizes[d$k])
sizes[match(d$k, c("a", "B"))]
d$x <- suppressWarnings(as.numeric(d$x))
parts <- split(d$size, d$g)
test <- cor.test(airquality$Ozone, airquality$Temp)
write.table(BOD, "bod.txt", row.names = FALSE); bod <- read.table("bod.txt")
dates <- as.Date(c("01/02/2020", "03/02/2020", "25/02/2020"), "%m/%d/%Y")
dates <- as.Date(sprintf("%02d/03/2021", 1:12), "%m/%d/%Y")`);
    assert.deepEqual(findings, [
      '3 join-unmatched: The lookup of `k` left 1 of 4 rows empty, having no entry for keys such as "B"; some differ from an entry only by case.',
      '4 join-unmatched: The lookup of `k` left 2 of 4 rows empty, having no entry for keys such as "c".',
      '5 values-coerced: Making numbers of `x` turned 1 of 4 values into NA, such as "<2".',
      "6 rows-dropped: `split` left out 1 of 4 rows for missing values in `g`.",
      "7 rows-dropped: `cor.test` of `airquality$Ozone and airquality$Temp` left out 37 of 153 pairs for missing values.",
      '8 misread: The first line of bod.txt, with "Time" and "demand", looks like a header and was taken for data, so the numbers in the other 6 rows were read as text.',
      '9 values-coerced: Making dates of `c("01/02/2020", "03/02/2020", "25/02/2020")` turned 1 of 3 values into NA, such as "25/02/2020".',
      '9 misread: The 2 dates in `c("01/02/2020", "03/02/2020", "25/02/2020")` were read in an order of day and month that some of them cannot have: "03/02/2020" became 2020-03-02.',
      '10 misread: The 12 dates in `sprintf("%02d/03/2021", 1:12)` could be in either order, and as they were read, none falls after the 12th of its month: "02/03/2021" became 2021-02-03.',
    ]);
  });

  it("says nothing of rows that were dropped in so many words", async () => {
    const code = "lm(Ozone ~ Wind, na.omit(airquality))\nlm(Ozone ~ Wind, airquality, na.action = na.omit)";
    assert.deepEqual(await watch(code), {
      findings: [],
      rows: ["1 drop-missing 153>111", "1 fit 111>111 Ozone ~ Wind", "2 fit 153>116 Ozone ~ Wind"],
    });
  });

  it("counts the rows at each line of a pipeline", async () => {
    const { rows } = await watch(`write.csv(mtcars, "cars.csv", row.names = FALSE)
readr::read_csv("cars.csv", show_col_types = FALSE) |>
  filter(cyl > 4) %>%
  left_join(tibble(cyl = c(6, 8), size = c("mid", "big")), by = "cyl") |>
  filter(am == 1) |>
  count(size) |>
  readr::write_csv("sizes.csv")`);
    assert.deepEqual(rows, [
      "1 write 32>32 cars.csv",
      "2 read null>32 cars.csv",
      "3 filter 32>21 cyl > 4",
      "4 join 21>21 left join on cyl",
      "5 filter 21>5 am == 1",
      "6 group 5>2 size",
      "7 write 2>2 sizes.csv",
    ]);
  });

  it("counts the rows through base R, and adds up the turns of a loop", async () => {
    const { rows } = await watch(`heavy <- mtcars[mtcars$wt > 3, ][, c("cyl", "mpg")]
top <- head(heavy[order(heavy$mpg), ], 5)
means <- aggregate(mpg ~ cyl, subset(unique(rbind(heavy, heavy)), mpg > 11) -> kept, mean)
for (n in c(4, 6, 8)) {
  part <- as_tibble(mtcars)[mtcars$cyl == n, ]
}
for (n in 1:300) part <- mtcars[1:2, ]`);
    assert.deepEqual(
      rows.filter((row) => !/^3 (concat|drop-duplicates|filter)/.test(row)),
      [
        "1 filter 32>20 mtcars$wt > 3",
        "2 filter 20>5",
        "3 group 17>3 mpg ~ cyl",
        "5 filter 96>32 mtcars$cyl == n x3",
        "7 filter null>null too many calls to count unseen",
      ],
    );
  });

  it("gives the same values, messages, errors and order of evaluation as with the watching off", async () => {
    const plain = await startR(SETUP, { files: FILES, config: { findings: { enabled: false } } });
    const cells = [
      r`told <- function(name, value) { cat(name, "\n"); value }`,
      "merge(told('x', BOD), told('y', BOD[c(1, 1:6), ]), by = told('by', 'Time'), all = told('all', FALSE))",
      "write.csv(told('table', head(BOD, 2)), told('file', ''))",
      "as.numeric(told('text', c('1', 'a')))",
      "format.noisy <- function(x, ...) told('format', 'a'); n <- structure(1, class = 'noisy'); as.numeric(format(n))",
      "v <- c(a = 1); v[told('key', 'b')]; v[]; suppressWarnings(as.numeric(told('text', 'a')))",
      "withVisible(suppressWarnings(invisible(1)))$visible; suppressWarnings(stop('no'))",
      "set.seed(1); fit <- lm(Ozone ~ Wind, airquality); print(fit$call); update(fit, . ~ . + Temp); runif(1)",
      "path <- tempfile(); saveRDS(list(fit, read.csv('counties.csv')), path); unname(tools::md5sum(path))",
      "withVisible(write.table(BOD, tempfile()))$visible; withVisible(BOD[1, ])$visible",
      "merge(BOD, absent)",
      "read.csv('absent.csv')",
      "filter(BOD, Time = 1)",
      "old <- options(warn = 2, OutDec = ','); table(penguins$sex, penguins$island); mean(c(1:9, -999)); options(old)",
      "dim.loud <- function(x) stop('asked'); x <- structure(list(), class = 'loud'); head.loud <- function(x) 1; head(x)",
      "tryCatch(factor('a', 'b'), condition = function(condition) 'signalled'); nrow(showConnections())",
    ];
    for (const code of cells) {
      const [on, off] = (await Promise.all([kernel.run(code), plain.run(code)])).map((execution) => {
        const { status, stdout, stderr, value, error } = execution;
        return { status, stdout, stderr, value, error: error?.traceback.replace(/<cell \d+>/g, "") };
      });
      assert.deepEqual(on, off, code);
    }
    const { findings, rows } = await plain.run("read.csv('counties.csv')[1:3, ]");
    assert.deepEqual([findings, rows], [[], []]);
  });

  it("keeps a fault of its own from the cell", async () => {
    const { status, stderr, value } = await kernel.run(`is.na.touchy <- function(x) stop("Do not ask.")
anyNA.touchy <- function(x, ...) stop("Do not ask.")
sum(table(structure(factor(1:2), class = c("touchy", "factor")), 1:2))`);
    assert.deepEqual([status, stderr, value], ["ok", "", "[1] 2"]);
    assert.match((await kernel.value(R_FAULTS)) ?? "", /base::table: .*Do not ask/);
  });
});
