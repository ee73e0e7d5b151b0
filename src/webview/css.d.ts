/** A style sheet is imported for its effect or, `with { type: "text" }`, as text. */
declare module "*.css" {
  const text: string;
  export default text;
}
