// Loaded into the published servers, so that the tests learn their pids.
import { appendFileSync } from "node:fs";

appendFileSync("pids", `${process.pid}\n`);
