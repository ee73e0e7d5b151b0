/** Lets the tests of this `describe` change `process.env`. */
export function restoreVariablesAfterEach() {
  let before: NodeJS.ProcessEnv;
  beforeEach(() => (before = { ...process.env }));
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  });
}
