const WORDINGS = [
  /context[_ ](length|window|size)[_ ](has been )?exceeded/,
  /exceed\w*[_ ].{0,40}context[_ ](length|window|size|limit)/,
  /(maximum|available) (context|prompt) (length|size)/,
  /(greater|longer|larger) than .{0,30}context (length|window|size)/,
  /context (overflow|length of only)/,
  /(prompt|input) (is )?too long/,
  /(input|prompt) token count.{0,40}exceeds/,
  /exceeds? .{0,20}token limit/,
];

/** Whether a provider's error says that the prompt did not fit. Few have a code for it. */
export function isContextOverflow(errorText: string): boolean {
  const text = errorText.toLowerCase();
  return WORDINGS.some((wording) => wording.test(text));
}
