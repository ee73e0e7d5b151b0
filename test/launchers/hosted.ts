// The conformance suite on a launcher of your own: ASSAY_LAUNCHER='{"type": ...}' npm run test:hosted
import { conformance, onLauncher } from "../support/conformance";

const { ASSAY_LAUNCHER } = process.env;
if (!ASSAY_LAUNCHER) throw new Error("Set ASSAY_LAUNCHER to one entry of the config's launchers, as JSON.");
const settings = JSON.parse(ASSAY_LAUNCHER) as { type: string };

describe(`A kernel on ${settings.type}`, function () {
  this.timeout(10 * 60_000);
  conformance({ setup: () => onLauncher(settings), elsewhere: true });
});
