// Statistics, a crosstable and a repertoire.

import assert from "node:assert/strict";

import { MARKUP, button, download, press, reads, settled, shows, square, view } from "./support.js";

const game = (event, date, white, black, moves) =>
  `[Event "${event}"]\n[Date "${date}"]\n[White "${white}"]\n[Black "${black}"]\n\n${moves}\n\n`;
const pgn =
  game("Lantern Cup", "2015.03.01", "Orlwick", "Hale", "1. e4 e5 2. Bc4 1-0") +
  game("Lantern Cup", "2015.03.02", "Hale", MARKUP, "1. d4 d5 1/2-1/2") +
  game("Lantern Cup", "2015.03.03", MARKUP, "Orlwick", "1. e4 c6 0-1") +
  game("Lantern Match", "2015.09.01", "Orlwick", "Hale", "1. e4 c6 2. d4 0-1") +
  game("Lantern Match", "2017.01.01", "Orlwick", "Hale", "1. e4 c5 2. c3 1-0");

const cells = (page, table) =>
  page.$$eval(`${table} tbody tr`, (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

view(
  "statistics are drawn and listed, and a group leads to its games",
  "stats",
  async (page) => {
    await reads(page, "h1", "Statistics of 5 games");
    assert.deepEqual(await page.locator(".chart text:not(.value)").allTextContents(), ["2015", "2016", "2017"]);
    await page.getByRole("img", { name: "Games by year" }).hover({ position: { x: 30, y: 30 } });
    await reads(page, "figcaption", "2015White won 1Drawn 1Black won 2");

    await page.getByLabel("Split by").selectOption("move:1");
    await page.getByLabel("Show").selectOption("share");
    await page.getByRole("img", { name: "Share by year" }).hover({ position: { x: 30, y: 30 } });
    await reads(page, "figcaption", "2015e4 75%d4 25%");

    await page.goto(new URL("/stats?by=event&since=2015-03-02", page.url()).href);
    await page.getByRole("link", { name: "Lantern Cup" }).click();
    await reads(page, "h1", "2 games");
    await page.getByRole("link", { name: "Statistics" }).click();
    await reads(page, "h1", "Statistics of 2 games");
  },
  { pgn },
);

view(
  "a tournament is chosen from a list, and each result opens its game",
  "crosstable",
  async (page) => {
    await page.getByRole("textbox", { name: "Event" }).fill("lantern");
    await press(page, "Enter");
    await reads(page, "h1", "3 tournaments");
    await page.getByRole("link", { name: "Lantern Cup" }).click();
    await shows(page, "header", "All-play-all, 3 players");
    assert.deepEqual((await cells(page, ".crosstable"))[0].slice(0, 6), ["1", "Orlwick", "×", "1", "1", "2"]);
    assert.match(await download(page, "Download to print"), /<h1>Lantern Cup/);
    await page.getByTitle("White against Hale").click();
    await shows(page, ".score", "Bc4");
    await page.getByTitle("All tags").click();
    await page.getByRole("link", { name: "The event’s crosstable" }).click();
    await shows(page, "h1", "Lantern Cup");
  },
  { pgn },
);

view(
  "a repertoire shows its gaps and where games left it, and outlasts a reload",
  "repertoire?player=Orlwick&side=white",
  async (page, server) => {
    await page.getByLabel("The repertoire").fill("1. e4 e5 2. Ke3 *");
    await button(page, "Check it").click();
    await shows(page, "#error", "Ke3");
    await page.getByRole("link", { name: "Change" }).click();
    const buffer = Buffer.from("1. e4 {Réti} e5 (1... c5 2. c3 (2. Nf3)) 2. Nf3 *", "latin1");
    await page.getByLabel("Repertoire file").setInputFiles({ name: "mine.pgn", mimeType: "text/plain", buffer });
    await reads(page, "[aria-label=Gaps] a", "1. e4 c6");
    assert.equal((await cells(page, "[aria-label=Gaps]"))[0][1], "2");

    await button(page, "White left").click();
    await page.reload();
    await settled(page);
    await reads(page, ".lists [aria-current] td", "1. e4 e5 2. Bc4The repertoire has Nf3");
    assert.deepEqual([await page.locator(".arrow.red").count(), await page.locator(".arrow.green").count()], [1, 1]);
    await button(page, "Two moves").click();
    await shows(page, ".lists [aria-current]", "c3 in chapter 1, Nf3 in chapter 1");
    assert.match(await download(page, "Download study"), /Réti[^]*c6/);
    await page.getByRole("link", { name: "Explore" }).last().click();
    await settled(page);
    assert.equal(await square(page, "c5").getAttribute("aria-label"), "c5, black pawn");
    assert.equal(server.run("export").match(/\[Event /g).length, 5);
  },
  { pgn },
);

view(
  "the statistics of a name are those of one person, even when split by player",
  "stats?player=Tal&by=event&and=player",
  async (page) => {
    await reads(page, "h1", "Statistics of 1 game");
    assert.equal((await cells(page, "table")).length, 1);
    assert.doesNotMatch(await page.locator("main").textContent(), /Shaked/);
  },
  { pgn: ["Tal, Mihail", "Shaked, Tal"].map((name) => game("Cup", "1990.01.01", name, "Hale", "1. e4 1-0")).join("") },
);
