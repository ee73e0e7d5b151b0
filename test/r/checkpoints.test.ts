import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openAssay } from "../support/assay";
import { eventually } from "../support/waiting";
import { startR } from "./kernel";

const R = { language: "r" } as const;

interface Written {
  parts: { file: string; names: string[]; bytes: number }[];
  skipped: { name: string; reason: string }[];
}

describe("R checkpoints", () => {
  it("bring back data, models, functions, classes, packages and shared objects after a crash", async () => {
    const { assay, print } = await openAssay();
    const first = await assay.execute(
      `library(splines)
       d <- iris; none <- NULL; fit <- lm(dist ~ bs(speed), cars); k <- 2
       twice <- function(x) x * k
       shared <- new.env(); holder <- list(shared); count <- local({ n <- 0; function() n <<- n + 1 }); count()
       setClass("Box", representation(n = "numeric")); setMethod("length", "Box", function(x) 7L); box <- new("Box")
       account <- setRefClass("Account", fields = list(n = "numeric"), methods = list(add = function() n <<- n + 1))(n = 1)
       predicted <- predict(fit, data.frame(speed = 10))`,
      R,
    );
    const opened = await assay.execute('con <- file("log.txt", "w"); delayedAssign("lazy", stop("ran"))', R);
    await assay.kernels.checkpoint();
    assert.equal((await assay.execute("tools::pskill(Sys.getpid(), tools::SIGKILL)", R)).status, "crashed");

    const { restored, missing, asOfCellId, generationId } = await assay.kernels.restore();
    assert.equal(restored.join(" "), "account box count d fit holder k none package:splines predicted shared twice");
    assert.deepEqual(missing.map(({ name }) => name).sort(), ["con", "lazy"]);
    assert.ok(missing.every(({ cellIds }) => cellIds.includes(opened.cellId)));
    assert.equal(asOfCellId, opened.cellId);
    assert.notEqual(generationId, first.generationId);

    const checks = `shared$x <- 1
      cat(identical(d, iris), identical(predict(fit, data.frame(speed = 10)), predicted), twice(4), count(), holder[[1]]$x, length(box) + length(new("Box")), account$add())`;
    assert.equal(await print(checks, R), "TRUE TRUE 8 2 1 14 2");
    assert.deepEqual((await assay.kernels.variables()).find(({ name }) => name === "d")?.shape, [150, 5]);
  });

  it("write again only what may have changed", async () => {
    const { kernel, value } = await startR(`
      a <- numeric(10); b <- numeric(10); e <- new.env(); alias <- e
      bump <- function() b[1] <<- b[1] + 1; set.seed(1); seed <- .Random.seed`);
    const folder = join(kernel.scratch, "parts");
    let parts: Written["parts"] = [];
    async function rewrittenAfter(code: string) {
      await value(code);
      const earlier = parts.map(({ file }) => file);
      ({ parts } = (await kernel.request("checkpoints.write", { folder, parts, limitBytes: 1e6 })) as Written);
      return parts
        .flatMap(({ file, names }) => (earlier.includes(file) ? [] : names))
        .sort()
        .join(" ");
    }

    assert.equal(await rewrittenAfter(""), "a alias b bump e seed");
    assert.equal(await rewrittenAfter("sum(a, b); ls()"), "");
    assert.equal(await rewrittenAfter("a[2] <- 1"), "a");
    assert.equal(await rewrittenAfter("bump()"), "b");
    assert.equal(await rewrittenAfter("assign_to <- function(scope) scope$x <- 1; assign_to(e)"), "alias assign_to e");
    assert.equal(await rewrittenAfter("rm(assign_to, e)"), "alias");
    assert.equal(await rewrittenAfter('eval(str2lang("a[3] <- 1"))'), "a alias b bump seed");
    assert.equal(await value("identical(seed, .Random.seed)"), "[1] TRUE");

    await kernel.request("checkpoints.discard", { folder });
    assert.equal(existsSync(folder), false);
  });

  it("give way to a cell, which finds its variables as they were", async () => {
    const { kernel, value } = await startR('for (n in 1:3000) assign(paste0("v", n), list(n))');
    const params = { folder: join(kernel.scratch, "parts"), parts: [], limitBytes: 2 ** 30 };
    const writing = kernel.request("checkpoints.write", params, undefined, { idle: true });
    const preempted = assert.rejects(writing, { code: "kernel.preempted" });
    await eventually(() => existsSync(params.folder));

    assert.equal(await value("Sys.sleep(0.05); v3000[[1]]"), "[1] 3000");
    await preempted;
  });

  it("leave out what is past the limit, the largest first", async () => {
    const { kernel } = await startR("large <- runif(2e5); hidden <- list2env(list(x = runif(2e5))); small <- 1");
    const params = { folder: join(kernel.scratch, "parts"), parts: [], limitBytes: 2 ** 20 };
    const { parts, skipped } = (await kernel.request("checkpoints.write", params)) as Written;
    assert.deepEqual(
      parts.flatMap(({ names }) => names),
      ["small"],
    );
    assert.deepEqual(
      skipped.map(({ name }) => name),
      ["hidden", "large"],
    );
    assert.match(skipped[0]!.reason, /too large: the limit is 1 MiB/);
  });
});
