import assert from "node:assert/strict";
import { startR } from "./kernel";

interface Observation {
  reads?: string[];
  named?: string[];
  effects: { uses: string[]; defines: string[]; changes: string[]; opaque: boolean; lines: number[] };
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
      ["count <- function(a) n <<- n + a + b", "", "count", ""],
      ["do.call('count', list(1))", "b count n", "", "n"],
      ["own <- function() { b <- 1; for (n in 1:2) b <- b + n; total <- total + b }; own()", "total", "own", ""],
      ["form <- d$x ~ I(d$x^a)", "a d", "form", ""],
      ["coef(lm(form))", "a d form", "", ""],
      ["e <- new.env()", "", "e", ""],
      ["holder <- list(e)", "e", "holder", "e"],
      ["(function(scope) scope$x <- 1)(e)", "e holder", "", "e holder"],
      ["rm(e, holder); total <- stop('no')", "e holder", "", "e holder total"],
      ["set.seed(1)", "@random", "", "@random"],
      ["options(digits = 3)", "", "", "@settings"],
      ["invisible(lapply('tools', library, character.only = TRUE))", "", "", "@settings"],
      ["pdf(NULL)", "@device", "", "@device"],
      ["dev.off()", "@device", "", "@device"],
      ["format.money <- function(x, ...) paste(b)", "", "format.money", ""],
      ["format(1)", "b format.money", "", ""],
    ];
    for (const [code, ...expected] of steps) {
      const { uses, defines, changes } = (await cell(code)).effects;
      assert.deepEqual(
        [uses, defines, changes].map((names) => names.sort().join(" ")),
        expected,
        code,
      );
    }
  });

  it("says when it cannot follow, and where statements start", async () => {
    const cell = await observe({ "helpers.R": "k <- 1\nadd <- function(x) x + k" });
    const { effects, named, reads } = await cell("source <- 1\n\nsource(\n'helpers.R')");
    assert.deepEqual(
      [effects.opaque, effects.lines, effects.changes.sort()],
      [true, [1, 3], ["@settings", "add", "k"]],
    );
    assert.ok([...(reads ?? []), ...(named ?? [])].includes("helpers.R"));
    const later = (await cell("add(source)")).effects;
    assert.deepEqual([later.opaque, later.uses.sort()], [false, ["add", "k", "source"]]);
  });

  it("lists the files that were read, from the workspace, and none of R's own", async () => {
    const cell = await observe({ "data/é 1.csv": "a\n1\n", "data/b.txt": "b\n", "data/c.txt": "", "data/d.txt": "" });
    const read = await cell('library(splines); setwd("data"); saveRDS(read.csv("é 1.csv"), "../d.rds"); iris; plot(1)');
    assert.deepEqual([read.reads, read.named], [["data/é 1.csv"], undefined]);
    const copied = await cell('readRDS("../d.rds"); file.copy("b.txt", "copy.txt")');
    assert.deepEqual(copied.reads, ["d.rds", "data/b.txt"]);
    const handed = await cell('system2("wc", shQuote("c.txt")); normalizePath(c("d.txt", "absent"), mustWork = FALSE)');
    assert.deepEqual([handed.reads, handed.named], [undefined, ["data/c.txt", "data/d.txt"]]);
  });
});
