/** Changes `process.env` until the result is disposed of. Undefined removes a variable. */
export function withVariables(variables: NodeJS.ProcessEnv): Disposable {
  const before = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  setVariables(variables);
  return { [Symbol.dispose]: () => setVariables(before) };
}

function setVariables(variables: NodeJS.ProcessEnv) {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

/** Lets the tests of this `describe` change `process.env`. */
export function restoreVariablesAfterEach() {
  let before: NodeJS.ProcessEnv;
  beforeEach(() => (before = { ...process.env }));
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  });
}
