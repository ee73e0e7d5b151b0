import { SCIENCE } from "../support/toolchain";
import { assertVerified, describePaperLife } from "./paper-life";

describePaperLife("a paper", async (clone) => void (await assertVerified(clone, "--env", SCIENCE)));
