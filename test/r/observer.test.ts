import assert from "node:assert/strict";
import { startR } from "./kernel";

interface Observation {
  reads?: string[];
  suspects?: string[];
  effects: { uses?: string[]; defines?: string[]; changes?: string[]; lines: number[] };
}

async function observe(files: Record<string, string> = {}) {
  const { run } = await startR("", { observers: ["provenance"], files });
  return async (code: string) => (await run(code)).observations.provenance as Observation;
}

describe("R's provenance observer", () => {
  it("follows variables through functions, formulas, methods and aliases", async () => {
    const cell = await observe();
    const steps: [code: string, uses: string, defines: string, changes: string][] = [
      ["a <- b <- 1; n <- 0; d <- data.frame(a = 1:3)", "", "a b d n", ""],
      ["total <- sum(d$a)", "d", "total", ""],
      ["names(d)[1] <- 'x'", "d", "", "d"],
      ["if (a > 5) b <- 2", "a", "", "b"],
      ["for (i in 1:2) { total <- i * 2; n <- n + total }", "n", "i total", "n"],
      ["count <- function(a) n <<- n + a + b", "", "count", ""],
      ["do.call('count', list(1))", "b count n", "", "n"],
      ["own <- function() { b <- 1; for (n in 1:2) b <- b + n; total <- total + b }; own()", "total", "own", ""],
      ["form <- d$x ~ I(d$x^a)", "a d", "form", ""],
      ["coef(lm(form))", "a d form", "", ""],
      ["e <- new.env()", "", "e", ""],
      ["holder <- list(e)", "e", "holder", "e"],
      ["(function(scope) scope$x <- 1)(e)", "e holder", "", "e holder"],
      ["rm(e, holder); total <- stop('no')", "e holder", "", "e holder total"],
      ["set.seed(1)", "", "@random", ""],
      ["runif(1)", "@random", "", "@random"],
      ["options(digits = 3)", "", "@option:digits", "@settings"],
      ["invisible(lapply('tools', library, character.only = TRUE))", "", "", "@settings"],
      ["pdf(NULL)", "@device:1", "", "@device:1"],
      ["dev.off()", "@device:1", "", "@device:1"],
      ["format.money <- function(x, ...) paste(b)", "", "format.money", ""],
      ["format(1)", "b format.money", "", ""],
    ];
    for (const [code, ...expected] of steps) {
      const { uses, defines, changes } = (await cell(code)).effects;
      assert.deepEqual(
        [uses, defines, changes].map((names = []) => names.sort().join(" ")),
        expected,
        code,
      );
    }
  });

  it("follows a script as part of its statement, and says where statements start", async () => {
    const cell = await observe({ "helpers.R": "k <- 1\nadd <- function(x) x + k" });
    const { effects, reads } = await cell("unit <- 1\n\nsource(\n'helpers.R')");
    assert.deepEqual([effects, reads], [{ defines: ["unit", "k", "add"], lines: [1, 3] }, ["helpers.R"]]);
    assert.deepEqual((await cell("add(unit)")).effects.uses?.sort(), ["add", "k", "unit"]);
    assert.deepEqual((await cell("eval(quote(1))")).effects.changes?.sort(), ["add", "k", "unit"]);
  });

  it("lists the files that were read, from the workspace, and none of R's own", async () => {
    const cell = await observe({ "data/é 1.csv": "a\n1\n", "data/b.txt": "b\n", "data/c.txt": "", "data/d.txt": "" });
    const read = await cell('library(splines); setwd("data"); saveRDS(read.csv("é 1.csv"), "../d.rds"); iris; plot(1)');
    assert.deepEqual([read.reads, read.suspects], [["data/é 1.csv"], undefined]);
    const copied = await cell('readRDS("../d.rds"); file.copy("b.txt", "copy.txt")');
    assert.deepEqual(copied.reads, ["d.rds", "data/b.txt"]);
    const handed = await cell('system2("wc", shQuote("c.txt")); normalizePath(c("d.txt", "absent"), mustWork = FALSE)');
    assert.deepEqual([handed.reads, handed.suspects], [undefined, ["data/c.txt"]]);
  });
});
