import assert from "node:assert/strict";
import { completionsAt, hoverAt, signatureAt } from "../../src/core/variables/completion";
import { listContents, listVariables } from "../../src/core/variables/inspection";
import type { ValuePath } from "../../src/protocol/variables";
import { r, startR } from "./kernel";

/** Every way that looking at a value could run the user's code sets `touched`. */
const TRAPS = `
  touched <- FALSE
  trap <- function(...) touched <<- TRUE
  delayedAssign("lazy", trap())
  makeActiveBinding("active", trap, globalenv())
  format.sly <- print.sly <- length.sly <- names.sly <- dim.sly <- as.character.sly <- trap
  "[.sly" <- "[[.sly" <- "$.sly" <- .DollarNames.sly <- trap
  sly <- structure(list(inner = list(a = 1), n = structure(1:2, class = "sly")), class = "sly")`;

describe("R variables", () => {
  it("are listed with type, shape, size and preview", async () => {
    const { kernel } = await startR(r`
      options(OutDec = ",")
      frame <- iris; grid <- diag(2); day <- as.Date("2024-01-31"); f <- function(a, b) 1; none <- NULL
      level <- factor(c("lo", NA)); nested <- list(a = 1.5, list("x")); text <- c("a\nb", "\xff"); .hidden <- 1`);
    const { variables, memoryBytes } = await listVariables(kernel);
    assert.deepEqual(
      variables.map(({ name, type, shape, preview, tabular }) => [name, type, shape, preview, tabular]),
      [
        ["day", "Date", [1], "2024-01-31", false],
        ["f", "function", null, "function(a, b)", false],
        ["frame", "data.frame", [150, 5], "Sepal.Length, Sepal.Width, Petal.Length, Petal.Width, Species", true],
        ["grid", "matrix", [2, 2], "1, 0, 0, 1", true],
        ["level", "factor", [2], "lo, NA", true],
        ["nested", "list", [2], 'list(a = 1.5, list("x"))', false],
        ["none", "NULL", null, "NULL", false],
        ["text", "character", [2], r`"a\nb", "<ff>"`, true],
      ],
    );
    assert.ok(variables[2]!.bytes! > 150 * 4 * 8 && memoryBytes! > 1e7);
  });

  it("open by position, through lists, environments, S4 objects and vectors", async () => {
    const { kernel } = await startR(`
      Box <- setClass("Box", representation(items = "numeric"))
      top <- list(1, scope = list2env(list(box = Box(items = c(first = 5, 6:200)))))`);
    const labels = async (path: ValuePath, start = 0) => {
      const { variables, total } = await listContents(kernel, path, start);
      return [total, ...variables.slice(0, 2).map(({ name, preview }) => `${name} ${preview.slice(0, 13)}`)];
    };
    assert.deepEqual(await labels(["top"]), [2, "[[1]] 1", "scope <environment>"]);
    assert.deepEqual(await labels(["top", 1]), [1, "box <Box>"]);
    assert.deepEqual(await labels(["top", 1, 0, 0]), [196, "first 5", "[2] 6"]);
    assert.deepEqual(await labels(["top", 1, 0, 0], 195), [196, "[196] 200"]);
    await assert.rejects(labels(["top", 5]), /no longer holds that item/);
    await assert.rejects(labels(["gone"]), /no variable named gone/);
  });

  it("are looked at without running any of the user's code", async () => {
    const { kernel, value } = await startR(TRAPS, { observers: ["provenance"] });
    const { variables } = await listVariables(kernel);
    const types = Object.fromEntries(variables.map(({ name, type }) => [name, type]));
    assert.deepEqual([types.lazy, types.active, types.sly], ["promise", "active binding", "sly"]);
    assert.equal((await listContents(kernel, ["sly", 1])).total, 2);
    for (const before of ["la", "act", "lazy$", "active$", "sly$inner$", "trap()$", "sly[['", "lazy(", "sly"]) {
      for (const ask of [completionsAt, hoverAt, signatureAt]) await ask(kernel, { before, after: "" });
    }
    assert.equal(await value("touched"), "[1] FALSE");

    await value("lazy");
    assert.equal((await listVariables(kernel)).variables.find(({ name }) => name === "lazy")?.preview, "TRUE");
  });
});

describe("R completion", () => {
  const SETUP = `rain <- data.frame(year = 1, "mm total" = 2, check.names = FALSE)
    config <- list(paths = list(raw = 1)); scale_by <- function(values, factor = 2, ...) values`;

  it("offers variables, functions, fields, columns and parameters", async () => {
    const { kernel } = await startR(SETUP);
    const expected = {
      "x <- rain": ["rain variable", "rainbow function"],
      rain$: ["year column", "`mm total` column"],
      'rain[["mm': ["mm total column"],
      "subset(rain, ye": ["year column"],
      "rain |>\n  transform(z = ye": ["year column"],
      config$paths$r: ["raw field"],
      "config[['paths']][['": ["raw key"],
      "scale_by(1, factor": ["factor =  parameter", "factor function", "factor.scope function", "factorial function"],
      "stats::weighted.m": ["weighted.mean function"],
      "# rain": [],
      unknown$: [],
    };
    for (const [before, items] of Object.entries(expected)) {
      const found = await completionsAt(kernel, { before, after: "" });
      assert.deepEqual(
        found?.items.map(({ label, kind }) => `${label} ${kind}`),
        items,
        before,
      );
    }
  });

  it("describes what is under the cursor, and the call around it", async () => {
    const { kernel } = await startR(SETUP);
    assert.deepEqual(await hoverAt(kernel, { before: "nrow(ra", after: "in)" }), {
      title: "rain: data.frame (1, 2)",
      text: "year, mm total",
    });
    assert.match((await hoverAt(kernel, { before: "median", after: "" }))!.text, /sample median/);
    assert.equal(await hoverAt(kernel, { before: "'rain", after: "'" }), null);

    const signature = await signatureAt(kernel, { before: 'scale_by(c("a,)", 2), ', after: "" });
    assert.deepEqual(signature, {
      name: "scale_by",
      parameters: ["values", "factor = 2", "..."],
      active: 1,
      documentation: "",
    });
    assert.equal((await signatureAt(kernel, { before: "scale_by(other = ", after: "" }))?.active, 2);
  });
});
