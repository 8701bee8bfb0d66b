// The search by board, comment, motif and CQL.

import assert from "node:assert/strict";

import { MARKUP, button, param, reads, settled, shows, square, view } from "./support.js";

const game = (white, moves) => `[White "${white}"]\n[Black "Hale"]\n\n${moves} *\n\n`;
const pgn =
  game("Scholar", "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#") +
  game("Noted", `1. d4 d5 (1... f5 2. g4 {A wild gambit ${MARKUP}}) 2. c4 $3`) +
  game("Fool", "1. f3 e5 2. g4 Qh4#");

async function finds(page, ...whites) {
  await button(page, "Search").click();
  await settled(page);
  const found = await page.locator(".found a").allTextContents();
  assert.deepEqual(found.map((text) => text.split(" ")[0]).sort(), whites);
}

async function place(page, piece, name) {
  await button(page, piece).click();
  await square(page, name).click();
}

view(
  "a pattern is set up by clicks, drags and text, and a hit opens at its move",
  "search",
  async (page) => {
    await place(page, "white queen", "h4");
    await square(page, "h4").dragTo(square(page, "h5"));
    await place(page, "black knight", "a1");
    await square(page, "a1").click();
    await place(page, "must be empty", "g8");
    assert.equal(await page.getByLabel("The board as text").inputValue(), "!g8 Qh5");
    await finds(page, "Scholar");
    await page.locator(".found a").click();
    await reads(page, ".score [aria-current]", "Nf6");
    await page.goBack();
    await page.getByRole("button", { name: "h5, white queen" }).waitFor();

    await page.getByLabel("The board as text").fill("Qh5 Rh");
    await place(page, "remove", "a3");
    await page.getByLabel("Either colour").check();
    await finds(page, "Fool", "Scholar");
    assert.equal(await param(page, "pattern"), "Qh5 Rh");
  },
  { pgn },
);

view(
  "a position and a pawn structure are found, in side lines too",
  "search?moves=d4",
  async (page) => {
    await square(page, "f7").dragTo(square(page, "f5"));
    await page.getByLabel("Side to move").selectOption("w");
    await finds(page);
    await page.getByLabel("Side lines too").check();
    await finds(page, "Noted");
    await button(page, "Pawns").click();
    await finds(page, "Noted");
    assert.deepEqual([await param(page, "fen"), await param(page, "moves")], [null, null]);
    await page.locator(".found a").click();
    await reads(page, ".score [aria-current]", "1...f5");
  },
  { pgn },
);

view(
  "comments and glyphs are found, with the words around them",
  "search",
  async (page) => {
    await page.getByLabel("Words of a comment").fill("GAMBIT");
    await page.locator(".query").getByLabel("Glyph").selectOption("!!");
    await finds(page, "Noted");
    await shows(page, ".found .comment", "A wild gambit <img");
    await page.locator(".total a").click();
    await reads(page, "h1", "1 game");
  },
  { pgn },
);

view(
  "CQL and motifs find games, and a fault in a query is marked",
  "search",
  async (page) => {
    await page.getByLabel("CQL").fill("// Black is mated\nmate btm");
    await finds(page, "Scholar", "Smothered");
    await page.getByLabel("CQL").fill("mate and chek");
    await finds(page);
    await shows(page, ".fault", "^^^^");
    await page.getByLabel("CQL").fill("");
    await page.getByLabel("Motif").selectOption("smothered-mate");
    assert.notEqual(await page.locator(".hint").textContent(), "");
    await finds(page, "Smothered");
  },
  { pgn: pgn + game("Smothered", "1. e4 c6 2. d4 d5 3. Nc3 dxe4 4. Nxe4 Nd7 5. Qe2 Ngf6 6. Nd6# ") },
);

view(
  "a query says that it leaves side lines out",
  "search?cql=check&variations=true",
  async (page) => {
    await shows(page, ".note", "search only the mainline");
    await page.goto(new URL("/games?motif=smothered-mate&variations=true", page.url()).href);
    await shows(page, ".note", "search only the mainline");
    await page.getByRole("button", { name: /side lines/i }).click();
    await page.getByText("search only the mainline").waitFor({ state: "detached" });
  },
  { pgn },
);

view(
  "the explorer lists the moves of side lines apart from those played",
  "?moves=d4&variations=true",
  async (page) => {
    await reads(page, ".tree tbody a", "d5");
    await page.locator(".side-lines").getByRole("link", { name: "f5" }).click();
    await shows(page, ".empty", "No game");
    await page.getByRole("link", { name: "Game 2" }).click();
    await reads(page, ".score [aria-current]", "2.g4");
  },
  { pgn },
);
