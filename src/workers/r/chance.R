# Gives unseeded code random numbers that a replay or an export can give it again. Exports carry this file as it is.
#
# Each top-level statement starts a stream of its own, from the cell's seed and its line. Whatever ran before it, or did
# not, it then draws the same. Once the code sets a seed, or handles `.Random.seed`, the stream runs on as in plain R.
chance <- local(envir = new.env(parent = baseenv()), {
  plain_set_seed <- base::set.seed
  # "fresh" starts anew at each statement, "kept" goes on from a state that the code has seen, "seeded" from its seed.
  mode <- "fresh"
  place <- ""
  branches <- 0L
  at_start <- NULL
  # The state and the mode before the first calls of `set.seed` in this statement, and whether it handed work on.
  before_seeds <- list()
  branched <- FALSE

  state <- function() globalenv()$.Random.seed

  # The last rounds put the seeds of neighbouring lines far apart.
  seed_of <- function(text) {
    Reduce(function(hash, code) (hash * 48271 + code) %% 2147483647, c(utf8ToInt(text), 1:4), 0)
  }

  branch <- function() {
    branched <<- TRUE
    branches <<- branches + 1L
    paste(place, branches)
  }

  begin <- function(seed, line = 0L) {
    end()
    place <<- paste(seed, line)
    branches <<- 0L
    # A kind of generator that the code has chosen stays.
    if (mode == "fresh") suppressWarnings(plain_set_seed(seed_of(place)))
    at_start <<- state()
    invisible()
  }

  # What the statement did with chance. `uses`, `changes` and `defines` are those of `@random` in the graph.
  end <- function(handles_state = function(drew) FALSE) {
    now <- state()
    first <- if (length(before_seeds) > 0L) before_seeds[[1L]] else list(state = now, mode = mode)
    drew <- !identical(first$state, at_start)
    # As `withr::with_seed` does, it may have put back what it found.
    found <- Find(function(before) identical(before$state, now), before_seeds)
    if (!is.null(found)) mode <<- found$mode
    replaced <- is.null(now) && !is.null(at_start) || length(before_seeds) > 0L && !identical(first$state, now)
    if (is.null(now)) mode <<- "fresh"
    kept <- mode == "fresh" && !is.null(now) && handles_state(drew)
    if (kept) mode <<- "kept"
    sets_kind <- !is.null(now) && !is.null(at_start) && !identical(now[1L], at_start[1L])
    draws <- list(
      needs_place = branched || kept || drew && first$mode == "fresh",
      unseeded = drew && !sets_kind && !is.null(now) && first$mode != "seeded",
      uses = drew || branched || kept,
      changes = !replaced && (kept || drew && mode != "fresh"),
      defines = replaced,
      sets_kind = sets_kind
    )
    at_start <<- now
    before_seeds <<- list()
    branched <<- FALSE
    draws
  }

  # In a new process.
  enter <- function(seed) {
    mode <<- "fresh"
    before_seeds <<- list()
    begin(seed)
  }

  wrap <- function(name, package, make) {
    home <- asNamespace(package)
    original <- home[[name]]
    if (is.null(original)) return()
    wrapper <- make(original)
    unlockBinding(name, home)
    assign(name, wrapper, home)
    lockBinding(name, home)
  }

  wrap("set.seed", "base", function(original) {
    function(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL) {
      force(seed)
      before <- list(state = state(), mode = mode)
      original(if (is.null(seed)) seed_of(branch()) else seed, kind, normal.kind, sample.kind)
      if (length(before_seeds) < 8L) before_seeds <<- c(before_seeds, list(before))
      mode <<- if (is.null(seed)) "fresh" else "seeded"
      invisible()
    }
  })

  adapt_parallel <- function(...) {
    seed_of_fork <- NULL
    wrap("mcfork", "parallel", function(original) {
      function(...) {
        seed_of_fork <<- branch()
        process <- original(...)
        if (inherits(process, "masterProcess") && mode == "fresh") enter(seed_of_fork)
        process
      }
    })
    # With L'Ecuyer's generator, R itself gives each fork a stream that follows from the parent's.
    wrap("mc.set.stream", "parallel", function(original) {
      function() {
        if (RNGkind()[[1L]] != "L'Ecuyer-CMRG") return(enter(seed_of_fork))
        original()
      }
    })
    wrap("makePSOCKcluster", "parallel", function(original) {
      function(...) {
        cluster <- original(...)
        parallel::clusterApply(cluster, lapply(cluster, function(node) seed_of(branch())), plain_set_seed)
        cluster
      }
    })
  }
  if (isNamespaceLoaded("parallel")) adapt_parallel() else setHook(packageEvent("parallel", "onLoad"), adapt_parallel)

  list(
    begin = begin,
    end = end,
    # For an export, in which several kernels take turns, and for a replay of a restored kernel.
    get_mode = function() {
      end()
      mode
    },
    set_mode = function(value) {
      end()
      mode <<- value
    },
    forget = function() {
      RNGkind("default", "default", "default")
      enter(place)
    }
  )
})
