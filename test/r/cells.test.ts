import assert from "node:assert/strict";
import { realpathSync as real, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { activated, SCIENCE_RSCRIPT } from "../support/environments";
import { seeded } from "../support/seeded";
import { SCIENCE } from "../support/toolchain";
import { within } from "../support/waiting";
import { r, startR } from "./kernel";

describe("R cells", () => {
  it("keeps variables in a global environment that holds nothing else but R's own random state", async () => {
    const { value, kernel } = await startR("x <- 20");
    assert.equal(await value("x + 1"), "[1] 21");
    assert.equal(await value("toString(ls(all.names = TRUE))"), '[1] ".Random.seed, x"');
    assert.equal(await value("invisible(x)"), null);

    const { runtime, version, interpreter, environmentRoot } = kernel.generation.environment;
    assert.equal(await value("as.character(getRversion())"), `[1] "${version}"`);
    assert.deepEqual([runtime, real(interpreter), real(environmentRoot)], ["r", real(SCIENCE_RSCRIPT), real(SCIENCE)]);
  });

  it("prints each visible value, with the methods that cells define", async () => {
    const { run } = await startR(r`print.money <- function(x, ...) cat("$", x, "\n", sep = "")`);
    const { stdout, value } = await run('1:2; system("echo shell"); structure(5, class = "money")');
    assert.deepEqual([stdout, value], ["[1] 1 2\nshell\n", "$5"]);
  });

  it("prints a help page as plain text", async () => {
    const { value } = await startR();
    assert.match((await value("?median"))!, /^Median Value\n\nDescription:/m);
  });

  it("keeps the head and the tail of a huge value", async () => {
    const { value } = await startR();
    const text = (await value('noquote(paste0("head", strrep("x", 5e6), "tail"))'))!;
    assert.ok(text.length < 1.1e6 && text.startsWith("[1] head") && text.endsWith("tail") && text.includes("omitted"));
  });

  it("sends output while the cell runs", async () => {
    const { run, workspace } = await startR();
    const onOutput = () => writeFileSync(join(workspace, "seen"), "");
    const { status } = await run('cat("waiting"); while (!file.exists("seen")) Sys.sleep(0.01)', { onOutput });
    assert.equal(status, "ok");
  });

  it("shows warnings and messages at once, and obeys the option warn", async () => {
    const { run } = await startR('f <- function() warning("inner")');
    const { status, stderr } = await run('warning("top"); message("note"); f(); suppressWarnings(f())');
    assert.deepEqual([status, stderr], ["ok", "Warning: top\nnote\nWarning in f(): inner\n"]);
    assert.equal((await run("options(warn = -1); f()")).stderr, "");
    assert.equal((await run("options(warn = 2); f()")).status, "error");
  });

  it("carries any text to R and back", async () => {
    const { run } = await startR();
    const unit = fc.oneof(
      fc.constantFrom(..."\\\"'u0\n\t\u0001\u2028é数😀/"),
      fc.string({ unit: "grapheme", maxLength: 1 }),
    );
    const property = fc.asyncProperty(fc.string({ unit }), async (text) => {
      const { error } = await run(`stop(r"---(${text})---", domain = NA)`);
      assert.equal(error?.message, text);
    });
    await fc.assert(property, seeded(60));
  });

  it("speaks UTF-8 where the user's locale is C", async () => {
    const environment = await activated(SCIENCE_RSCRIPT);
    const { value } = await startR("", {
      environment: { ...environment, variables: { ...environment.variables, LC_ALL: "C" } },
    });
    assert.equal(await value('c(nchar("数据é"), "数据é")[2]'), '[1] "数据é"');
  });
});

describe("a failed R cell", () => {
  it("shows the cells' own lines, and says how far it got", async () => {
    const { run, value } = await startR(
      'untouched <- 1\nask <- function(n) {\n  if (n == 8) stop("no answer")\n  n\n}',
    );
    const { status, error, progress } = await run(
      "answers <- c()\nfor (i in 1:10) {\n  answers[i] <- ask(i)\n}\nuntouched <- 2",
    );
    assert.deepEqual([status, error?.name, error?.message], ["error", "simpleError", "no answer"]);
    assert.deepEqual(error?.traceback.split("\n"), [
      "Traceback (most recent call last):",
      "  <cell 2>, line 3",
      "    answers[i] <- ask(i)",
      "  <cell 1>, line 3",
      '    if (n == 8) stop("no answer")',
      "Error in ask(i): no answer",
    ]);
    assert.deepEqual(progress, {
      line: 3,
      assigned: [
        { name: "answers", type: "integer", length: 7 },
        { name: "i", type: "integer", length: 1 },
      ],
    });
    assert.equal(await value("c(sum(answers), untouched)"), "[1] 28  1");
  });

  it("counts what it filled in place, and not what it failed to assign", async () => {
    const { run } = await startR("filled <- numeric(3); kept <- 1");
    const { progress } = await run('filled[2] <- 1\nkept <- stop("no")');
    assert.deepEqual(progress, { line: 2, assigned: [{ name: "filled", type: "numeric", length: 3 }] });
  });

  it("runs nothing of a cell with a syntax error", async () => {
    const { run, value } = await startR();
    const { error, progress } = await run("x <- 1\nx +* 2");
    assert.deepEqual([error?.name, progress?.line], ["parseError", 2]);
    assert.equal(await value('exists("x")'), "[1] FALSE");
  });

  it("abridges a deep stack", async () => {
    const { run } = await startR("a <- function(n) if (n) b(n - 1) else stop('deep')\nb <- function(n) a(n)");
    assert.match((await run("a(100)")).error!.traceback, /\[\d+ more calls\]/);
  });
});

describe("the R kernel survives", () => {
  const cases: [code: string, status: string][] = [
    ["quit()", "error"],
    ['try(base::q("no", status = 1))', "error"],
    ["closeAllConnections()", "ok"],
    ["sink()", "ok"],
    ['sink(tempfile()); sink(file(tempfile(), "w"), type = "message"); print(1)', "ok"],
    ['sink(tempfile()); stop("while diverted")', "error"],
    ['options(OutDec = ",", scipen = -10, digits = 3, encoding = "UTF-16LE"); stop(1.5)', "error"],
    [r`cat("\xff\xfe\n"); "\xff"; data.frame(a = I("\xff"))[0, , drop = FALSE]`, "ok"],
    [r`stop(simpleError("a\xffb\xf4\x90\x80\x80"))`, "error"],
    [r`cat('{"jsonrpc":"2.0","id":3,"result":null}\n')`, "ok"],
    ['readline(); scan(); readLines("stdin"); readLines(stdin()); system("cat")', "ok"],
    ["options(error = NULL)", "ok"],
    ['stop(simpleCondition("not of the class error"))', "error"],
    ['invokeRestart("abort")', "error"],
    ["f <- function() f(); f()", "error"],
    ['print.bad <- function(x, ...) stop("no"); structure(1, class = "bad")', "error"],
    ["paste0 <- file <- readLines <- eval <- function(...) stop('masked')", "ok"],
    ['setwd(tempdir()); Sys.setlocale("LC_ALL", "C"); "é"', "ok"],
    ["parallel::mclapply(1:2, function(i) plot(i), mc.cores = 2)", "ok"],
    [`y <- 1${" + 1".repeat(1500)}`, "ok"],
    ["'a\0b\ud800'", "ok"],
  ];
  for (const [code, expected] of cases) {
    it(JSON.stringify(code.slice(0, 70)), async () => {
      const { run } = await startR("x <- 41L", { observers: ["provenance"] });
      const { status, error } = await run(code);
      assert.equal(status, expected, error?.traceback);
      const next = await run('cat("out"); message("err"); sprintf("%d", x + 1L)');
      assert.deepEqual([next.status, next.stdout, next.stderr, next.value], ["ok", "out", "err\n", '[1] "42"']);
    });
  }

  it("SIGINT while idle", async () => {
    const { value } = await startR("x <- 1");
    process.kill(Number((await value("Sys.getpid()"))?.slice(4)), "SIGINT");
    assert.equal(await value("Sys.sleep(0.05); x"), "[1] 1");
  });

  for (const wait of ["Sys.sleep(600)", "repeat {}", "repeat try(Sys.sleep(600))"]) {
    it(`Stop during ${wait}`, async () => {
      const { stopAtOutput, value } = await startR();
      const { status, progress } = await stopAtOutput(`x <- 1:3\n{ cat("go"); ${wait} }`);
      assert.deepEqual(
        [status, progress],
        ["interrupted", { line: 2, assigned: [{ name: "x", type: "integer", length: 3 }] }],
      );
      assert.equal(await value("sum(x)"), "[1] 6");
    });
  }

  it("Stop during a subprocess", async () => {
    const { stopAtOutput, value } = await startR("x <- 1");
    const { status } = await stopAtOutput('system("echo go; sleep 600"); Sys.sleep(600)');
    assert.equal(status, "interrupted");
    assert.equal(await value("x"), "[1] 1");
  });

  it("Stop during a subprocess that misses the first signal", async () => {
    const { stopAtOutput } = await startR();
    const deafAtFirst = "trap '' INT; echo go; sleep 1; trap - INT; sleep 600";
    assert.equal((await stopAtOutput(`system("${deafAtFirst}"); Sys.sleep(600)`)).status, "interrupted");
  });

  it("but not SIGKILL, which is a crash", async () => {
    const { run, kernel } = await startR();
    assert.equal((await run("tools::pskill(Sys.getpid(), tools::SIGKILL)")).status, "crashed");
    assert.equal((await within(kernel.ended, "the kernel to end")).endedReason, "crashed");
  });
});
