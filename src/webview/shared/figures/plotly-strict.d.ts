/** The part of Plotly that the pages use. This build of it comes without types. */
declare module "plotly.js-strict-dist-min" {
  const Plotly: {
    newPlot(element: HTMLElement, figure: object): Promise<unknown>;
    relayout(element: HTMLElement, change: object): Promise<unknown>;
    /** Resolves to a data URL. */
    toImage(element: HTMLElement, options: object): Promise<string>;
    purge(element: HTMLElement): void;
  };
  export default Plotly;
}
