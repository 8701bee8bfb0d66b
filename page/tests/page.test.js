// Drives Chromium through each view. The parts share one browser, so they run as one file.

import "./browse.js";
import "./navigation.js";
import "./editing.js";
import "./engine.js";
import "./importing.js";
import "./proofreading.js";
import "./searching.js";
import "./reports.js";
import "./puzzles.js";
