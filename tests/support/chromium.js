// Where Chromium is.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const executablePath =
    process.env.CHROMIUM ?? process.env.PATH?.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
