import { OUTCOMES } from "../test/oracle/tally";
import { describeSessions } from "./sessions";

describeSessions("marks", OUTCOMES, 2000);
