// A selection, typed text and the board's state survive moving about, and errors.

import assert from "node:assert/strict";

import {
  PHONE,
  button,
  click,
  download,
  enter,
  param,
  play,
  press,
  reads,
  settled,
  shows,
  square,
  view,
} from "./support.js";

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const tab = async (page, name) => (await page.locator(".top").getByRole("link", { name }).click(), settled(page));
const corner = (page) => page.locator("[data-square]").first().getAttribute("data-square");

async function filter(page, label, value) {
  if (await page.getByLabel(label, { exact: true }).isHidden())
    await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel(label, { exact: true }).fill(value);
  await press(page, "Enter");
}

view("the explorer's count leads to the games counted", "", async (page) => {
  await reads(page, ".total a", "61 games");
  await page.locator(".total a").click();
  await reads(page, "h1", "61 games");
});

view(
  "an opening selects the same games in both views, and names a position in the explorer",
  "games?opening=Gambit",
  async (page) => {
    const listed = await page.locator("h1").textContent();
    await tab(page, "Explore");
    await reads(page, ".total a", listed);
    await filter(page, "Opening", "Najdorf");
    await shows(page, "h1", "Najdorf");
    await shows(page, ".note", "main position of “Najdorf”");
    await filter(page, "Opening", "French");
    await shows(page, "h1", "French Defense");
    assert.equal(await param(page, "moves"), "e4 e6");
  },
);

view("a second FEN replaces the first, however it is wrapped", "", async (page) => {
  const fens = [1, 2, 3, 4].map((n) => `4k3/8/8/8/8/8/${n}P${7 - n}/4K3 w - - 0 1`);
  await enter(page, fens[0]);
  await page.waitForURL(/fen=/);
  await settled(page);
  await page.getByLabel("FEN or moves").click();
  await page.keyboard.type(`${fens[1]}\n`);
  await page.waitForURL((url) => url.searchParams.get("fen") === fens[1]);
  for (const [text, fen] of [
    [`"${fens[2]}"`, fens[2]],
    [`[FEN "${fens[3]}"]`, fens[3]],
  ]) {
    await settled(page);
    await enter(page, text);
    await page.waitForURL((url) => url.searchParams.get("fen") === fen);
  }
  await page.getByLabel("FEN or moves").evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", '[Event "Club"]\n[White "A"]\n\n1. d4 ; solid\nd5 2. c4 *');
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
  });
  await shows(page, "h1", "Queen's Gambit");
  assert.equal(await param(page, "fen"), null);
});

view("pasted text outlasts the example, another view and a reload", "convert", async (page) => {
  await page.getByLabel("Text to convert").fill("1. P-Q4 P-Q4");
  await button(page, "Try an example").click();
  await shows(page, ".page", "PHILIDOR");
  await tab(page, "Games");
  await page.reload();
  await tab(page, "Convert");
  assert.equal(await page.getByLabel("Text to convert").inputValue(), "1. P-Q4 P-Q4");
});

const dated = (date, black = "Hale") =>
  `[White "Orlwick"]\n[Black "${black}"]\n[Date "${date}"]\n[Result "1-0"]\n\n1. e4 1-0\n\n`;

view(
  "a player's year and opponent lead to the games counted",
  "player?name=Orlwick&since=2015-06",
  async (page) => {
    await page.getByRole("link", { name: "2015", exact: true }).click();
    await reads(page, "h1", "1 game");
    await page.goBack();
    await page.getByRole("link", { name: "Hale", exact: true }).click();
    await reads(page, "h1", "1 game");
  },
  { pgn: dated("2015.02.01") + dated("2015.09.01") + dated("2016.01.01", "Hale, Second Team") },
);

const won = (white, black, round) =>
  `[White "${white}"]\n[Black "${black}"]\n[Round "${round}"]\n[Date "2015.01.01"]\n\n1. e4 1-0\n\n`;

view(
  "namesakes are offered, and the links leave out those who are not counted",
  "player?name=Orlwick",
  async (page) => {
    await shows(page, "h2", "fits 2 players");
    await page.getByRole("link", { name: "Orlwick, Tamsin" }).click();
    await page.getByRole("link", { name: "Hale, Piers" }).click();
    await reads(page, "h1", "2 games");
    await page.goto(new URL("/player?name=Quill", page.url()).href);
    await shows(page, ".overview", "Not counted: Quill, Bruno (1)");
    await page.locator(".overview dd a").click();
    await reads(page, "h1", "20 games");
  },
  {
    pgn: [
      won("Orlwick, Tamsin", "Hale, Piers", 1) + won("Orlwick, Tamsin", "Hale, P", 2),
      won("Orlwick, Bruno", "Quill, Bruno", 1),
      ...Array.from({ length: 20 }, (_, round) => won("Quill, Nora", "Ames", round + 1)),
    ].join(""),
  },
);

view(
  "the download is in the list's order, Back keeps the scroll, and the flip lasts",
  "games?sort=length",
  async (page) => {
    const first = await page.locator(".list .first a").first().getAttribute("aria-label");
    assert.equal(
      (await download(page, "Download PGN"))
        .match(/\[White "(.*)"\]\n\[Black "(.*)"\]/)
        .slice(1)
        .join(" against "),
      first,
    );
    await page.evaluate(() => scrollTo(0, 500));
    await page.locator(".list tbody tr").nth(18).click();
    await page.locator(".score").waitFor();
    await press(page, "f");
    await page.goBack();
    await page.waitForFunction(() => scrollY === 500);
    await tab(page, "Explore");
    assert.equal(await corner(page), "h1");
  },
);

view("the notation menu has names, and leaves the arrow keys to the board", "games/1?ply=2", async (page) => {
  const menu = page.getByLabel("Notation");
  for (const name of await menu.locator("option").allTextContents()) assert.match(name, /^[A-Z]/);
  await menu.focus();
  await menu.selectOption("descriptive");
  await settled(page);
  await press(page, "ArrowLeft");
  await reads(page, ".score [aria-current]", "1.P-K4");
  assert.equal(await menu.inputValue(), "descriptive");
});

view("after an error the explorer is neither stale nor stuck", "?moves=e4+c5", async (page) => {
  await filter(page, "Since", "soon");
  await shows(page, "#error", "soon");
  await play(page, "g1f3");
  await reads(page, "h1", "Black to move");
  await filter(page, "Since", "");

  await page.route("**/api/**", (route) => route.abort());
  await play(page, "d7d6");
  await shows(page, "#error", "does not answer");
  await page.locator("[data-square=b8].movable").waitFor();
  await page.unroute("**/api/**");
  await button(page, "Try again").click();
  await shows(page, ".line [aria-current]", "d6");

  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Variant").selectOption("shatranj");
  await button(page, "Apply").click();
  await page.getByRole("button", { name: "f1, white alfil" }).waitFor();
  assert.equal(await page.locator("#error").textContent(), "");
});

view("an address with illegal moves shows the start", "?moves=e4+e4", async (page) => {
  await shows(page, "#error", "e4");
  assert.equal(await page.getByLabel("FEN or moves").inputValue(), START);
  await play(page, "d2d4");
  await shows(page, "h1", "Queen's Pawn");
});

view(
  "a chip removes only itself, and a move keeps what is typed in a filter",
  "?player=Morphy&player=Anderssen",
  async (page) => {
    await page.locator(".chip", { hasText: "Morphy" }).click();
    await reads(page, ".chips", "PlayerAnderssen");
    await page.getByRole("button", { name: "Filters" }).click();
    await page.getByLabel("Since").fill("185");
    await click(page, "e2", "e4");
    assert.equal(await page.getByLabel("Since").inputValue(), "185");
  },
);

view(
  "on a phone the current move and the tabs stay in sight",
  "games/4",
  async (page) => {
    for (const keys of [["End"], ["ArrowLeft"], ["Home", "ArrowRight"]]) {
      await press(page, ...keys);
      const [move, box] = [
        await page.locator(".score [aria-current]").boundingBox(),
        await page.locator(".score").boundingBox(),
      ];
      assert.ok(move.y >= box.y && move.y + move.height <= Math.min(740, box.y + box.height), String(keys));
    }
    await page.goto(new URL("/import", page.url()).href);
    const current = await page.locator(".top [aria-current]").boundingBox();
    assert.ok(current.x + current.width <= 360);
    await page.goto(new URL("/?since=never", page.url()).href);
    const [banner, tabs] = [await page.locator("#error").boundingBox(), await page.locator(".top nav").boundingBox()];
    assert.ok(banner.y > tabs.y + tabs.height);
    assert.ok(
      await square(page, "a1")
        .locator(".file")
        .evaluate((label) => parseFloat(getComputedStyle(label).fontSize) >= 11),
    );
  },
  PHONE,
);

view(
  "engine data is hidden until it is asked for",
  "games/1",
  async (page) => {
    const shown = async () => (await page.locator(".score").innerText()).replace(/\s+/g, " ");
    assert.equal(await shown(), "1.e4 e5 2.Nf3 Develops. 2...Nc6 *");
    await page.getByLabel("Notes to show").selectOption("all");
    assert.match(await shown(), /\+0\.31\/18 2\.1s.*d=30.*%emt/);
    await page.getByLabel("Notes to show").selectOption("moves");
    assert.doesNotMatch(await shown(), /Develops|d=30/);
  },
  {
    pgn: "1. e4 {+0.31/18 2.1s} e5 {d=30, sd=52, mt=8012, pv=e5 Nf3, wv=0.2,} 2. Nf3 {[%emt 0:00:03] Develops.} Nc6 *",
  },
);
