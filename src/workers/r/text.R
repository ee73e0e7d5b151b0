ELLIPSIS <- intToUtf8(0x2026)
PRINTED_BYTES <- 2^20

# A byte that is no part of a character is written as `<ff>`.
valid_utf8 <- function(texts) {
  latin1 <- Encoding(texts) == "latin1" | (Encoding(texts) == "unknown" & l10n_info()[["Latin-1"]])
  texts[latin1] <- enc2utf8(texts[latin1])
  # Some iconv libraries let through sequences that are past the end of Unicode.
  for (target in c("UTF-8", "ASCII")) {
    broken <- !validUTF8(texts)
    if (any(broken)) texts[broken] <- iconv(texts[broken], "UTF-8", target, sub = "byte")
  }
  if (length(texts) > 0L) Encoding(texts) <- "UTF-8"
  texts
}

shorten <- function(texts, limit) {
  texts <- valid_utf8(texts)
  long <- !is.na(texts) & nchar(texts, "bytes") > limit
  long[long] <- nchar(substr(texts[long], 1L, limit + 1L)) > limit
  replace(texts, long, paste0(substr(texts[long], 1L, limit - 1L), ELLIPSIS))
}

with_commas <- function(count) {
  gsub("(?<=\\d)(?=(\\d{3})+$)", ",", sprintf("%.0f", count + 0), perl = TRUE)
}

# Unlike `capture.output`, this takes time in proportion to the text, and survives code that closes connections.
printed_by <- function(code) {
  path <- tempfile("printed", session$scratch)
  depth <- sink.number()
  connection <- file(path, "wb", encoding = "native.enc")
  on.exit(unlink(path))
  sink(connection)
  tryCatch(force(code), finally = {
    while (sink.number() > depth) sink()
    try(close(connection), silent = TRUE)
  })
  bytes <- ends_of_file(path)
  sub("\r?\n$", "", valid_utf8(rawToChar(bytes[bytes != 0])))
}

ends_of_file <- function(path) {
  omitted <- file.size(path) - PRINTED_BYTES
  if (omitted <= 0) return(readBin(path, "raw", file.size(path)))
  connection <- file(path, "rb")
  on.exit(close(connection))
  head <- readBin(connection, "raw", PRINTED_BYTES / 2)
  seek(connection, PRINTED_BYTES / 2 + omitted)
  gap <- charToRaw(sprintf("\n[... %s bytes omitted ...]\n", with_commas(omitted)))
  c(head, gap, readBin(connection, "raw", PRINTED_BYTES / 2))
}
