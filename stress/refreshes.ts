import { REFRESH_OUTCOMES } from "../test/oracle/tally";
import { describeSessions } from "./sessions";

describeSessions("refreshes", REFRESH_OUTCOMES, 200);
