# Some of these cells are in R. `run_r` hands them to one Rscript process, which keeps its variables between them.
from __future__ import annotations

import shutil
import subprocess

_R_LOOP = """local({
  requests <- file("stdin", "r")
  while (length(line <- readLines(requests, 1)) > 0) {
    code <- rawToChar(as.raw(strtoi(strsplit(line, " ")[[1]], 16L)))
    done <- try(source(exprs = parse(text = code, encoding = "UTF-8"), print.eval = TRUE))
    while (sink.number() > 0) sink()
    cat("\\n<cell ", if (inherits(done, "try-error")) "failed" else "ended", ">\\n", sep = "")
    flush(stdout())
  }
})"""
if not shutil.which("Rscript"):
    raise RuntimeError("Some of these cells are in R, and there is no Rscript on PATH. Install R, or add it to PATH.")
_R = subprocess.Popen(
    ["Rscript", "-e", _R_LOOP], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", errors="replace"
)


def run_r(code: str) -> None:
    print(code.encode().hex(" "), file=_R.stdin, flush=True)
    for line in _R.stdout or ():
        if line == "<cell ended>\n":
            return
        if line == "<cell failed>\n":
            break
        print(line, end="")
    raise RuntimeError("The R cell failed.")
