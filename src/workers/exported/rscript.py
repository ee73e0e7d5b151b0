# Some of these cells are in R. `_run_r` hands them to one Rscript process, which keeps its variables between them.
import subprocess as _subprocess

_R_LOOP = """local({
  requests <- file("stdin", "r")
  while (length(line <- readLines(requests, 1)) > 0) {
    code <- rawToChar(as.raw(strtoi(strsplit(line, " ")[[1]], 16L)))
    done <- try(source(exprs = parse(text = code, encoding = "UTF-8"), print.eval = TRUE))
    cat("\\n<cell ", if (inherits(done, "try-error")) "failed" else "ended", ">\\n", sep = "")
    flush(stdout())
  }
})"""
_R = _subprocess.Popen(["Rscript", "-e", _R_LOOP], stdin=_subprocess.PIPE, stdout=_subprocess.PIPE, encoding="utf-8")


def _run_r(code: str, may_fail: bool) -> None:
    print(code.encode().hex(" "), file=_R.stdin, flush=True)
    for line in _R.stdout or ():
        if line == "<cell ended>\n" or (line == "<cell failed>\n" and may_fail):
            return
        if line == "<cell failed>\n":
            break
        print(line, end="")
    raise RuntimeError("The R cell failed.")
