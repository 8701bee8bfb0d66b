// The views that only read.

import assert from "node:assert/strict";

import { MARKUP, WHITE, click, download, enter, param, press, settled, shows, square, view } from "./support.js";

view("explore: click, drag, the tree, Back and bookmarks", "", async (page) => {
  assert.ok((await page.locator(".piece").first().boundingBox()).width > 20, "the pieces are drawn");
  await click(page, "e2", "e5");
  assert.equal(await param(page, "moves"), null);
  await click(page, "e2", "e4");
  await square(page, "e7").dragTo(square(page, "e5"));
  await settled(page);
  await page.locator(".tree tr", { hasText: "Bc4" }).locator(".bar").click();
  await shows(page, "h1", "C23 Bishop's Opening");
  assert.equal(await param(page, "moves"), "e4 e5 Bc4");
  await shows(page, ".top-games", WHITE);
  assert.match(await page.locator(".tree tr", { hasText: "Nc6" }).locator(".bar").getAttribute("title"), /^white 1 /);

  await page.goBack();
  await page.getByRole("button", { name: "f1, white bishop" }).waitFor();
  await press(page, "Home", "ArrowRight", "f");
  await page.reload();
  await settled(page);
  assert.equal(await square(page, "e4").getAttribute("aria-label"), "e4, white pawn");
  assert.equal(await page.locator("[data-square]").first().getAttribute("data-square"), "h1");
});

view("explore: a FEN, promotion, castling and a slip", "", async (page) => {
  await enter(page, "4k3/1P6/8/8/8/8/8/4K2R w K");
  await shows(page, ".empty", "No game");
  await click(page, "b7", "b8");
  await press(page, "Escape");
  await square(page, "b7").dragTo(square(page, "b8"));
  await page.getByRole("dialog").getByRole("button", { name: "knight" }).click();
  await settled(page);
  await click(page, "e8", "e7");
  await click(page, "e1", "h1");
  assert.equal(await param(page, "moves"), "b8=N Ke7 O-O");
  await enter(page, "Qh5");
  await shows(page, "#error", "Qh5");
  assert.equal(await param(page, "moves"), "b8=N Ke7 O-O");
});

view("explore: the keyboard alone, and filters", "", async (page) => {
  await square(page, "e2").focus();
  await press(page, "Enter", "ArrowUp", "ArrowUp", "Enter");
  assert.equal(await param(page, "moves"), "e4");
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("Player").fill("markup");
  await press(page, "Enter");
  assert.equal(await page.locator(".total a").textContent(), "1 game");
  await page.locator(".total a").click();
  await shows(page, ".list", WHITE);
  assert.equal(await page.locator(".list tbody tr").count(), 1);
});

view("explore: an opening by name", "?opening=Philidor", async (page) => {
  await shows(page, "h1", "Philidor Defense");
  assert.equal(await param(page, "moves"), "e4 e5 Nf3 d6");
});

view("explore: shatranj has its own pieces and moves", "?variant=shatranj", async (page) => {
  await click(page, "f1");
  assert.equal(await square(page, "f1").getAttribute("aria-label"), "f1, white alfil");
  assert.deepEqual(await page.$$eval(".target", (cells) => cells.map((cell) => cell.dataset.square)), ["d3", "h3"]);
  assert.equal(await page.locator(".total a").textContent(), "1 game");
});

view("games: sorted, paged and downloaded", "games", async (page) => {
  const first = () => page.locator(".list tbody tr").first().textContent();
  await shows(page, "h1", "62 games");
  assert.ok((await first()).includes(`${WHITE} 2100<b>Bold</b> & Sons`));
  await page.getByRole("link", { name: "Date" }).click();
  await settled(page);
  assert.match(await first(), /Legall/);
  await page.getByRole("link", { name: "Next" }).click();
  await settled(page);
  assert.equal(await page.locator(".list tbody tr").count(), 12);
  assert.equal((await download(page, "Download PGN")).match(/^\[Event /gm).length, 62);
});

view("a game: comments, variations, keys, the graph and notations", "games/1", async (page) => {
  const current = () => page.locator(".score [aria-current]").textContent();
  await shows(page, "h1", `${WHITE} – <b>Bold</b> & Sons`);
  await shows(page, "summary", "<script>window.injected = true</script>");
  assert.deepEqual(await page.locator(".comment").allTextContents(), [
    "<i>Before</i> the first move",
    `${MARKUP} &amp; so on`,
    "<u>Philidor</u>",
    "Blunder. Novelty.",
  ]);
  await press(page, "ArrowRight", "ArrowRight");
  assert.deepEqual(await page.locator(".clock").allTextContents(), ["04:58", "05:00"]);
  await press(page, "ArrowRight", "ArrowDown", "ArrowRight", "ArrowDown");
  await page.reload();
  assert.equal(await current(), "2...d6");
  assert.equal(await square(page, "d6").getAttribute("aria-label"), "d6, black pawn");

  const graph = page.getByRole("img", { name: "Evaluation graph" });
  await graph.click({ position: { x: ((await graph.boundingBox()).width * 5) / 7, y: 60 } });
  assert.equal(await current(), "3.Qh5?!");
  assert.equal(await page.locator(".reading").textContent(), "−0.3");
  assert.equal(await page.locator(".board .arrow.red").count(), 2);
  await page.getByLabel("Notation").selectOption("descriptive");
  await settled(page);
  assert.equal(await current(), "3.Q-R5?!");
  assert.ok((await download(page, "Download PGN")).includes(`[White "${WHITE}"]`));
});

view("convert: a repair, a doubt and its other reading", "convert", async (page) => {
  await page.getByRole("button", { name: "Try an example" }).click();
  await page.locator("mark.repair", { hasText: "KtxR" }).click();
  assert.equal(await page.locator(".score [aria-current]").textContent(), "Nxd7");
  await shows(page, ".remark", "read as KtxB");
  assert.match(await download(page, "Download PGN"), /Rd8# 1-0/);

  await page.getByRole("link", { name: "Your own text" }).click();
  await page.getByLabel("Text to convert").fill(`[White "${MARKUP}"]\n\n1. P-K4 {${MARKUP}} P-K4\n2. Kt-B3 P-Q3 *\n`);
  await page.getByRole("button", { name: "Read the games" }).click();
  await page.locator(".findings button", { hasText: "doubt" }).click();
  assert.equal(await page.locator("mark.doubt.current").textContent(), "Kt-B3");
  await shows(page, ".remark.doubt", "or Nf3");
  await page.locator(".board .arrow.blue").waitFor();
  await shows(page, ".page", MARKUP);
  await shows(page, ".comment", MARKUP);
});

view("a player: the record, and the way to the explorer", "games/1", async (page) => {
  await page.getByRole("link", { name: WHITE }).click();
  await shows(page, ".overview h1", WHITE);
  await shows(page, ".overview dl", "Games1Score100%Peak rating2100");
  await shows(page, "[aria-label=Opponents]", "<b>Bold</b> & Sons");
  await shows(page, "[aria-label=Errors]", "In the opening");
  await page.getByLabel("Player's name").fill("Morhpy");
  await press(page, "Enter");
  await page.getByRole("link", { name: "Morphy, Paul" }).click();
  await settled(page);
  await page.locator("[aria-label=Repertoire] a").first().click();
  await shows(page, ".chips", "Morphy");
  assert.match(await param(page, "moves"), /^e4/);
});

view(
  "a phone: taps move, and no view is wider than the screen",
  "",
  async (page, server) => {
    for (const name of ["d2", "d4"]) await square(page, name).tap();
    await shows(page, "h1", "Queen's Pawn");
    await page.goto(`${server.address}?fen=4k3/1P6/8/8/8/8/8/4K3`);
    await settled(page);
    for (const name of ["b7", "b8"]) await square(page, name).tap();
    await page.getByRole("dialog").getByRole("button", { name: "rook" }).tap();
    await shows(page, ".line", "b8=R+");
    for (const path of [
      "",
      "games",
      "games/1",
      "player?name=Markup",
      "convert?example=1&game=1",
      "import",
      "games/new",
      "search?comment=novelty",
      "stats",
      "crosstable?all=1",
      "repertoire",
      "puzzles",
    ]) {
      await page.goto(server.address + path);
      await settled(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
    }
  },
  { viewport: { width: 360, height: 740 }, hasTouch: true },
);

view("a bad address names its fault", "games?since=never", async (page) => {
  await shows(page, "#error", 'since "never"');
  await page.locator(".chip").click();
  await shows(page, "h1", "62 games");
  assert.equal(await page.locator("#error").textContent(), "");
});
