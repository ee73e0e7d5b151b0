// Blanks what states no result, and leaves all else where it was.
import { blanked, DATE_OR_TIME, LONG_WORD } from "../text/numerals";

export type Markup = "markdown" | "latex";

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]{0,6})";
const LIST = String.raw`(?:(?:[-–]+|,? and |, | to )\d+(?:\.\d+)?[a-z]?\b(?![.,]\d|%))*`;

const MARKDOWN = [
  /^[ \t>]*(`{3,}|~{3,})[^]*?(?:^[ \t>]*\1|(?![^]))/gm,
  /<!--[^]*?-->|\{\{<[^]*?>\}\}|`[^`\n]*`/g,
  // The targets of links, attributes, tags and citations.
  /\]\([^)\n]*\)|\{(?:[#.]|[\w-]+=)[^}\n]*\}|<(?!\/?sup>)\/?[a-z]+(?: [^>\n]*=[^>\n]*)?>|\[[^[\]@]*@[^[\]]*\]|@[\w:.-]+/g,
  /^ {0,3}\[[^\]\n]{1,100}\]:(?: *\S+$)?|\[\^\w+\]|(?<!10)(?:\^[\d,–-]+\^|<sup>[\d,–-]+<\/sup>)|&#?\w+;/gm,
  /^[ \t>#*]*\d+[.)](?=\s)|^#+ +\d+(?:\.\d+)*/gm,
  /^(#+) +(?:\d\S* +)?(?:References|Bibliography|Literature cited|Works cited)\b[^]*?(?=^\1 |(?![^]))/gim,
];
/** Of the front matter, only the abstract is prose. */
const FRONT_MATTER = /^\uFEFF?---\r?\n(?=[\w-]+:)[^]*?\n(?:---|\.\.\.)[ \t]*$/my;
const NOT_ABSTRACT = /^(?!abstract:)[\w-]+:.*(?:\r?\n[ \t-].*)*/gm;

const LATEX = [
  /(?<!\\)%.*/g,
  /^<<.*>>=[^]*?^@/gm,
  /\\begin\{(verbatim|lstlisting|minted|thebibliography|tikzpicture|comment|equation|align)(\*?)\}[^]*?\\end\{\1\2\}/g,
  /^[^]*?(?=\\begin\{(?:document|abstract)\})|\\end\{document\}[^]*/g,
  /\\(?:\w*cite\w*|\w*ref|label|includegraphics|input|include|url|[vh]space|set\w+|addtocounter|c(?:mid)?(?:line|rule)|rule|date|author|affil\w*|Sexpr|texttt|begin)\*?(?:\[[^\]]*\]|\([lr]+\)|\{(?:[^{}]|\{[^{}]*\})*\})+/g,
  /\\multi(?:column|row)\{\d+\}\{[^}]*\}|(?<![\d.])[\d.]+(?:\\\w*(?:width|height|skip)|(?:pt|em|ex)\b)|\\\\\[[^\]]*\]/g,
];

const ANYWHERE = [
  LONG_WORD,
  /https?:\/\/\S+|\bdoi:? ?\S+|\b10\.\d{4,}\/\S+|(?<![\w./-])[\w./-]+\.(?:csv|tsv|xlsx?|png|pdf|svg|parquet|json|txt|py|md)\b/gi,
  DATE_OR_TIME,
  new RegExp(
    String.raw`\b\d\d? ${MONTH}\b(?<!Marked|Decreased?|Declined?|Separate)|\b${MONTH}\.? \d\d?\b(?![.,]\d|%| [a-z])`,
    "g",
  ),
  new RegExp(
    String.raw`(?:\b(?:Fig(?:ure)?|Tab(?:le)?|Sec(?:tion)?|Eq(?:uation|n)?|Appendix|Chapter|Panel|page|version|Python|grant|vol)s?\.?|\bpp?\.|§|#)[ ~\u00a0]?\(?\d+(?:\.\d+)*(?![.,]?\d|%)${LIST}`,
    "gi",
  ),
  /\b(?:Steps?|Models?|Experiments?|Study|[Ll]ines?|No\.)[ ~]\d+\b(?![.,]\d|%)/g,
  // Numbered citations, but not an interval.
  /(?<!(?:CI|IQR|range|interval)\W{0,4})\[\d{1,3}(?:[,–-] ?\d{1,3})*\]/gi,
  // The levels of intervals and tests, and the bases of rates.
  /\b\d\d(?:\.\d)? ?\\?%[ ~-]?(?=CIs?\b|Cr?I\b|HDI|confidence|credible|prediction|interval|level)|\b0?\.\d+(?= (?:significance )?(?:level|threshold))/gi,
  /(?<=(?:α|alpha|significance (?:level|threshold)(?: of)?)\$? ?=? ?)0?\.\d+|(?<=\bper )1[0,]+/gi,
  // Powers and subscripts, degrees of freedom, ordinals, and the sizes in "top 5" and "7-day".
  /(?<!10)(?:\^\{?-?\d+\}?|_\{[\d, ]+\})(?<!R\^\{?2\}?)|(?<=\b[tF]|χ²)\([\d., ]+\)|\b\d+(?:st|nd|rd|th|D)\b/g,
  /(?<=\b(?:top|first|last|bottom) )\d+\b(?![.,]\d)|(?<![.,\d])\d+(?=-\p{L})(?!-fold (?!cross|CV))/giu,
];

export function withoutMarkup(text: string, markup: Markup): string {
  FRONT_MATTER.lastIndex = 0;
  const front = markup === "markdown" ? (FRONT_MATTER.exec(text)?.[0] ?? "") : "";
  const start = blanked(front, NOT_ABSTRACT) + text.slice(front.length);
  return [...(markup === "latex" ? LATEX : MARKDOWN), ...ANYWHERE].reduce(blanked, start);
}
