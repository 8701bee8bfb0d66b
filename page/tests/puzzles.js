// Solving puzzles. It needs Stockfish.

import assert from "node:assert/strict";

import { button, play, press, reads, shows, view } from "./support.js";

const game = (date, fen, moves) =>
  `[White "Orlwick"]\n[Black "Hale"]\n[Date "${date}"]\n[FEN "${fen}"]\n\n${moves} *\n\n`;
// White misses a mate in two, and then Black a mate in one.
const pgn =
  game("2021.01.01", "2r3k1/1q3ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1", "1. h3") +
  game("2020.01.01", "3r2k1/5ppp/8/8/8/1R6/RR3PPP/6K1 b - - 0 1", "1... h6");

view(
  "puzzles are found, tried, solved and counted, and outlast a look at the game",
  "puzzles",
  async (page) => {
    await button(page, "Find puzzles").click();
    await reads(page, "h1", "White to movePuzzle 1");
    await play(page, "e2e8", "e1e8");
    await reads(page, ".verdict", "Solved.");
    await reads(page, ".task .line", "1.Re8+Rxe82.Rxe8#");
    await page.getByRole("link", { name: "Open the game" }).click();
    await shows(page, ".score", "h3");
    await page.goBack();
    await shows(page, ".puzzles footer", "1 of 1 solved");

    await press(page, "n");
    await reads(page, "h1", "Black to movePuzzle 2");
    assert.equal(await page.locator("[data-square]").first().getAttribute("data-square"), "h1");
    await play(page, "h7h6");
    await shows(page, ".verdict", "h6 is not it: that was played in the game");
    await press(page, "h");
    await page.locator(".board .ring").waitFor();
    await button(page, "Solution").click();
    await shows(page, ".task .line", "Rd1#");
    await button(page, "Next puzzle").click();
    await shows(page, ".task", "the last puzzle");
    await shows(page, ".puzzles footer", "1 of 2 solved");
  },
  { pgn },
);

view(
  "puzzles need an engine, and say how to get one",
  "puzzles",
  async (page) => {
    await button(page, "Find puzzles").click();
    await shows(page, "#error", "apt install stockfish");
  },
  { pgn, flags: ["--engine", "no-such-engine"] },
);
