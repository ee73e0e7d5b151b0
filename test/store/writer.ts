// A process that commits notes, and prints each one's number once it is committed.
import { writeSync } from "node:fs";
import { addNote, open } from "./notes";

const [home, workspace, count] = process.argv.slice(2);
const { db } = await open({ home, workspace });
for (let index = 0; index < Number(count); index++) {
  addNote(db, `${process.pid} ${index}`);
  writeSync(1, `${index}\n`);
}
db.close();
