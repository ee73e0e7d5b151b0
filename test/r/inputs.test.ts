import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { itOnPosix } from "../kernels/pythons";
import { openMarked, OTHER, TABLE } from "../provenance/marks";
import { temporaryFolder } from "../support/folders";
import { r as raw } from "./kernel";

const tables = (...names: string[]) => Object.fromEntries(names.map((name) => [`${name}.csv`, TABLE]));
/** One statement for each expression, which saves its value under the name. */
const saving = (values: Record<string, string>) =>
  Object.entries(values)
    .map(([name, value]) => `dput(${value}, "${name}.out")`)
    .join("\n");
const outputs = (values: object) => Object.keys(values).map((name) => `${name}.out`);

describe("the inputs of an R cell", () => {
  it("are those of the statement, whichever package reads and writes", async () => {
    const steps = {
      base: `write.csv(read.csv("IN"), "OUT")`,
      scan: `cat(scan("IN", skip = 1), file = "OUT")`,
      rds: `saveRDS(readLines(file("IN")), gzfile("OUT"))`,
      copy: `file.copy("IN", "OUT", overwrite = TRUE)`,
      hash: `writeLines(tools::md5sum("IN"), "OUT")`,
      readr: `read_csv("IN", show_col_types = FALSE) |> mutate(b = a * 2) |> write_csv("OUT")`,
      lines: `write_lines(read_lines("IN"), "OUT")`,
      whole: `write_file(read_file("IN"), "OUT")`,
      table: `fwrite(fread("IN")[, b := a + 1], "OUT")`,
      plot: `ggsave("OUT", ggplot(read.csv("IN"), aes(a, a)) + geom_point(), device = "png", dpi = 20)`,
      device: `png("OUT"); plot(1:3); d <- read.csv("IN"); abline(h = d$a); n <- read.csv("base.csv"); dev.off()`,
      sink: `sink("OUT"); print(read.csv("IN")); sink()`,
      held: `to <- file("OUT", "w"); from <- file("IN"); writeLines(readLines(from), to); close(to); close(from)`,
      later: `out <- file("OUT"); writeLines(readLines("IN"), out); close(out)`,
      temporary: `t <- tempfile(); write.csv(read.csv("IN"), t); file.copy(t, "OUT", overwrite = TRUE)`,
      loop: `for (f in "IN") { each <- read.csv(f); write.csv(each, "OUT") }`,
    };
    const names = Object.keys(steps);
    const code = Object.entries(steps).map(([name, step]) =>
      step.replaceAll("IN", `${name}.csv`).replaceAll("OUT", `${name}.out`),
    );
    const { r, put, expect, record } = await openMarked(tables(...names));
    await r("suppressMessages({ library(readr); library(dplyr); library(data.table); library(ggplot2) })");
    await r(code.join("\n"));
    for (const name of names) {
      const { state, attribution, inputs, reasons } = await record(`${name}.out`);
      const found = [state, attribution, inputs.map(({ path }) => path)];
      assert.deepEqual(found, ["current", "observed", [`${name}.csv`]], `${name}: ${JSON.stringify([found, reasons])}`);
    }
    for (const name of names) put(`${name}.csv`);
    await expect("stale", ...outputs(steps));
    await r(code.join("\n"));
    await expect("current", ...outputs(steps));
  });

  it("include listings, patterns, and what was looked for", async () => {
    const patterns = {
      suffix: raw`list.files("data", "\\.csv$")`,
      loose: `dir("data", pattern = "*.csv")`,
      choice: raw`list.files("data", "^20[0-9]+\\.(CSV|tsv)$", ignore.case = TRUE)`,
      deep: `list.files(pattern = "[.]csv$", recursive = TRUE)`,
      glob: `Sys.glob("data/*.csv")`,
    };
    const probes = {
      whole: `list.files("data")`,
      probe: `file.exists("data/notes.txt")`,
      failed: `tryCatch(readLines("data/notes.txt"), condition = function(c) "none")`,
    };
    const { r, put, expect, why } = await openMarked(tables("data/2023"));
    await r(saving({ ...patterns, ...probes }));
    await expect("current", ...outputs(patterns), ...outputs(probes));
    put("data/notes.txt");
    await expect("current", ...outputs(patterns));
    await expect("stale", ...outputs(probes));
    put("data/2024.csv");
    await expect("stale", ...outputs(patterns));
    assert.match(await why("glob.out"), /data\/ has a new file, 2024\.csv/);
  });

  it("include a script as it was when it ran, and no more than the statement used", async () => {
    const script = "library(splines)\nk <- 2\ntwice <- function(x) x * k\nfour <- twice(2)\n";
    const { r, put, expect, identical } = await openMarked({ "helpers.R": script, ...tables("a") });
    await r(`a <- read.csv("a.csv"); source("helpers.R")`);
    await r(saving({ helped: "twice(four)", alone: "1", data: "a" }));
    put("a.csv");
    await expect("current", "helped.out", "alone.out");
    put("helpers.R", script.replace("2", "3"));
    await r(saving({ old: "twice(1)" }));
    await expect("stale", "helped.out", "old.out");
    await expect("current", "alone.out");
    await r(`source("helpers.R")\n${saving({ helped: "twice(four)" })}`);
    await expect("current", "helped.out");
    await identical("helped.out");
  });

  it("include the variables of .env and .Renviron that it asked for", async () => {
    const files = { ".env": "A=1\nB=2\n", ".Renviron": "R_ONE=1\n", ".Rprofile": "rate <- 2\n" };
    const { r, put, expect } = await openMarked(files);
    await r(saving({ a: `Sys.getenv("A")`, b: `Sys.getenv("B")`, c: `Sys.getenv("C")`, r: `Sys.getenv("R_ONE")` }));
    await r(`Sys.setenv(A = "own")\n${saving({ own: `Sys.getenv("A")`, rate: "rate" })}`);
    await expect("current", "a.out", "b.out", "c.out", "r.out", "rate.out");
    put(".env", "A=5\nB=2\nC=3\n");
    put(".Renviron", "R_ONE=2\n");
    await expect("stale", "a.out", "c.out", "r.out");
    await expect("current", "b.out", "own.out");
    put(".Rprofile", "rate <- 3\n");
    await expect("stale", "rate.out");
  });

  it("follow what is changed by reference, and state that has no name", async () => {
    const { r, put, expect, record } = await openMarked(tables("x", "y", "seed", "option", "plot", "saved"));
    await r(`library(data.table); library(ggplot2)
      a <- data.table(n = 1:2); alias <- a; boxed <- list(a); apart <- copy(a); lookup <- data.table(a = 1:2, m = 3:4)
      a[, x := fread("x.csv")$a]
      own <- function(path) { d <- fread(path); d[, b := a]; d }; joined <- merge(own("y.csv"), lookup)
      given <- copy(apart); add <- function(d) d[, y := fread("y.csv")$a]; add(given)
      renamed <- list(copy(apart)); lapply(renamed, setnames, names(fread("y.csv")))
      e <- new.env(); fill <- function() e$y <- read.csv("y.csv"); fill()
      set.seed(sum(read.csv("seed.csv"))); drawn <- runif(1); set.seed(1); fresh <- runif(1)
      p <- ggplot(read.csv("plot.csv"), aes(a, a))
      ggsave("last.png", dpi = 20)
      stored <- read.csv("saved.csv"); save(stored, file = "s.RData"); rm(stored); load("s.RData")`);
    const reached = {
      given: "given$y",
      renamed: "names(renamed[[1]])",
      alias: "alias$x",
      boxed: "boxed[[1]]$x",
      e: "e$y",
      drawn: "drawn",
      stored: "stored",
    };
    const untouched = { apart: "apart$n", lookup: "lookup$m", fresh: "fresh" };
    await r(saving({ ...reached, ...untouched }));
    await expect("current", ...outputs(reached), "last.png");
    for (const name of ["x", "y", "seed", "plot", "saved"]) put(`${name}.csv`);
    await expect("stale", ...outputs(reached), "last.png");
    await expect("current", ...outputs(untouched));

    await r(`rm(list = ls()); options(digits = sum(read.csv("option.csv")))`);
    await r(saving({ asked: `getOption("digits")`, printed: "format(pi)" }));
    await expect("current", "asked.out", "printed.out");
    put("option.csv");
    await expect("stale", "asked.out");
    assert.match((await record("printed.out")).reasons[0]?.detail ?? "", /setting .* option\.csv/);
  });

  it("of a figure that is shown are those of the statements that drew it", async () => {
    const { r, record } = await openMarked(tables("a", "b", "c", "d"));
    const { artifacts } = await r(`plot(read.csv("a.csv")$a); b <- read.csv("b.csv"); lines(read.csv("c.csv")$a)
      par(mfrow = c(1, 2)); hist(b$a); plot(read.csv("d.csv")$a)`);
    const figures = await Promise.all(artifacts.map(({ path }) => record(path)));
    assert.deepEqual(
      figures.map(({ state, inputs }) => [state, ...inputs.map(({ path }) => path).sort()]),
      [
        ["current", "a.csv", "c.csv"],
        ["current", "b.csv", "d.csv"],
      ],
    );
  });

  itOnPosix("include what forks read, in the workspace or not, and what a link leads to", async () => {
    const far = temporaryFolder(tables("far", "one/t", "two/t"));
    const { r, put, expect, workspace, remove, record } = await openMarked(tables("data/a", "data/b"));
    symlinkSync(join(far, "one"), join(workspace, "linked"));
    const forked = (paths: string) => `parallel::mclapply(${paths}, read.csv, mc.cores = 2)`;
    const values = {
      near: forked(`c("data/a.csv", "data/b.csv")`),
      far: forked(`c("data/a.csv", "${far}/far.csv")`),
      link: `read.csv("linked/t.csv")`,
    };
    await r(saving(values));
    await r(`parallel::mclapply(c("a", "b"), function(n) writeLines(n, paste0(n, ".txt")), mc.cores = 2)`);
    await expect("current", ...outputs(values), "a.txt", "b.txt");
    assert.equal((await record("a.txt")).attribution, "observed");
    put("data/b.csv");
    await expect("current", "far.out");
    for (const path of ["far.csv", "two/t.csv"]) writeFileSync(join(far, path), OTHER);
    remove("linked");
    symlinkSync(join(far, "two"), join(workspace, "linked"));
    await expect("stale", ...outputs(values));
  });

  it("are as they were read, in a file that is then edited in place or added to", async () => {
    const { r, put, expect, provenance, read } = await openMarked(tables("own", "log", "raw"));
    const { cellId } = await r(`data.table::fwrite(data.table::fread("own.csv")[1], "own.csv")
      readr::write_csv(read.csv("raw.csv"), "log.csv", append = TRUE)
      write.csv(read.csv("raw.csv"), "middle.csv"); write.csv(read.csv("middle.csv"), "end.csv")`);
    await expect("current", "own.csv", "log.csv", "end.csv");
    put("raw.csv");
    await expect("stale", "log.csv", "end.csv");
    await provenance.undo(cellId);
    assert.deepEqual([read("own.csv"), read("log.csv")], [TABLE, TABLE]);
  });

  it("are in doubt only where something cannot be seen", async () => {
    const { r, expect, why, server } = await openMarked(tables("a"));
    const values = {
      size: `file.size("a.csv")`,
      network: `tryCatch(readLines("${server.url}/nothing"), condition = function(c) "none")`,
    };
    await r(saving({ ...values, plain: "coef(lm(dist ~ speed, cars))" }));
    await expect("unknown", ...outputs(values));
    await expect("current", "plain.out");
    assert.match(await why("network.out"), /over the network/);
  });
});
