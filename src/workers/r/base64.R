BASE64_DIGITS <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))

to_base64 <- function(bytes) {
  padding <- -length(bytes) %% 3L
  triples <- matrix(c(as.integer(bytes), integer(padding)), nrow = 3L)
  words <- triples[1L, ] * 65536L + triples[2L, ] * 256L + triples[3L, ]
  sextets <- rbind(words %/% 262144L, words %/% 4096L %% 64L, words %/% 64L %% 64L, words %% 64L)
  digits <- BASE64_DIGITS[sextets + 1L]
  digits[length(digits) + 1L - seq_len(padding)] <- charToRaw("=")
  rawToChar(digits)
}
