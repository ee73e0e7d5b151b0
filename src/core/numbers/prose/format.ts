import { SUPERSCRIPTS, type Numeral } from "../text/numerals";

/** Writes a value as another number was written: with its decimals, separators, minus sign, power and percent sign. */
export function inFormatOf({ text, value: old }: Pick<Numeral, "text" | "value">, value: number): string {
  const [, sign = "", whole = "", fraction = "", rest = ""] =
    /^([-−–+]?)((?:\d|\D{1,3}(?=\d{3}(?!\d))(?<![.eE^{-]))*)(?:\.(\d+))?([^]*)$/.exec(text) ?? [];
  const prefix = value < 0 ? (old < 0 ? sign : "-") : sign === "+" ? sign : "";
  const size = Math.abs(value);
  const power = /^(\.?e|.*?10(?:\^\{?|<sup>)?)([-−+⁻]?)([\d⁰¹²³⁴-⁹]+)(.*)$/i.exec(rest);
  if (power) {
    const [, lead = "", minus = "", digits = "", end = ""] = power;
    const [mantissa = "", exponent = ""] = size.toExponential(fraction.length).split("e");
    const isRaised = !/\d/.test(digits);
    const places = exponent.slice(1).padStart(digits.startsWith("0") ? digits.length : 1, "0");
    const negative = /[-−⁻]/.test(minus) ? minus : isRaised ? "⁻" : "-";
    const written = isRaised ? places.replace(/\d/g, (digit) => SUPERSCRIPTS.charAt(Number(digit))) : places;
    return `${prefix}${mantissa}${lead}${exponent.startsWith("-") ? negative : minus === "+" ? minus : ""}${written}${end}`;
  }
  // A small value keeps a digit, since "p = 0.000" would be false.
  const needed = size > 0 && size < 10 ** -fraction.length / 2 ? Math.ceil(-Math.log10(size)) : 0;
  const places = Math.min(20, Math.max(fraction.length, needed));
  const rounded = size.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
  const digits = rounded.replaceAll(",", /\D+/.exec(whole)?.[0] ?? "");
  return prefix + (whole === "" ? digits.replace(/^0/, "") : digits) + rest;
}
