// Entering and annotating games.

import assert from "node:assert/strict";

import { MARKUP, button, play, press, reads, settled, shows, square, view } from "./support.js";

const pgn = '[White "Orlwick"]\n[Black "Hale"]\n[Result "*"]\n\n1. e4 {[%clk 0:05:00]} e5 2. Nf3 *\n';
const stored = (server, id = 1) => server.run("export", "--id", String(id), "--format", "moves").trim();

async function save(page) {
  await page.keyboard.press("Control+s");
  await reads(page, ".state", "Saved");
}

async function changeElsewhere({ address, token }, body) {
  const headers = { authorization: `Bearer ${token}` };
  assert.equal((await fetch(`${address}api/games/1`, { method: "PUT", headers, body })).status, 200);
}

view(
  "variations are played, promoted, deleted and brought back",
  "games/1?ply=1",
  async (page, server) => {
    await play(page, "c7c5", "g1f3");
    await reads(page, ".score", "1.e4 e5 1...c5 2.Nf3 2.Nf3 *");
    await press(page, "p");
    await reads(page, ".variation", "1...e5 2.Nf3");
    await press(page, "ArrowLeft", "ArrowDown", "Delete");
    await reads(page, ".score", "1.e4 c5 2.Nf3 *");
    await press(page, "Control+z", "Control+z");
    await reads(page, ".variation", "1...c5 2.Nf3");
    await button(page, "Redo").click();
    await reads(page, ".variation", "1...e5 2.Nf3");
    await save(page);
    assert.equal(stored(server), "1. e4 {[%clk 0:05:00]} 1... c5 (1... e5 2. Nf3) 2. Nf3 *");
    server.run("undo", "--apply");
    assert.equal(stored(server), "1. e4 {[%clk 0:05:00]} 1... e5 2. Nf3 *");
  },
  { pgn },
);

view(
  "comments, glyphs, arrows and tags are saved",
  "games/1?ply=1",
  async (page, server) => {
    await press(page, "c");
    await page.keyboard.type(`Best by test ${MARKUP}`);
    await press(page, "Escape");
    await reads(page, ".comment", `Best by test ${MARKUP}`);
    await press(page, "Control+z");
    await reads(page, ".score", "1.e4 e5 2.Nf3 *");
    await press(page, "Control+y");
    const long = "A comment that is too long for one line of PGN. ".repeat(3).trim();
    await page.getByLabel("Comment", { exact: true }).fill(long);
    await reads(page, ".comment", long);
    await press(page, "Escape");
    await button(page, "Good move").click();
    await shows(page, ".score", "e4!");
    assert.equal(await page.getByLabel("Comment", { exact: true }).inputValue(), long);
    await page.getByLabel("Comment", { exact: true }).fill("Best.");
    await button(page, "Mistake").click();
    await shows(page, ".score", "e4?");
    await press(page, "1");
    await shows(page, ".score", "e4!");
    await button(page, "Equal").click();
    await square(page, "g1").hover();
    await page.mouse.down({ button: "right" });
    await square(page, "f3").hover();
    await page.mouse.up({ button: "right" });
    await page.locator(".arrow.green").waitFor();
    await button(page, "Draw in red").click();
    await square(page, "d5").click();
    await page.locator(".ring.red").waitFor();

    await button(page, "Tags").click();
    await page.getByLabel("Result").selectOption("1-0");
    await page.getByLabel("New tag's name").fill("Annotator");
    await page.getByLabel("New tag's value").fill("Hale");
    await button(page, "Add tag").click();
    await page.getByLabel("Date").fill("16 March 1924");
    await save(page);
    assert.equal(stored(server), "1. e4 $1 $10 {[%csl Rd5] [%cal Gg1f3] [%clk 0:05:00] Best.} 1... e5 2. Nf3 1-0");
    assert.match(server.run("export"), /\[Date "1924.03.16"\][^]*\[Annotator "Hale"\]/);
  },
  { pgn },
);

view(
  "a new game is entered from the explorer, by board and by keyboard",
  "?moves=d4+d5",
  async (page, server) => {
    await page.getByRole("link", { name: "New game" }).click();
    await reads(page, ".score [aria-current]", "d5");
    await play(page, "c2c4");
    await reads(page, ".score [aria-current]", "2.c4");
    await press(page, "m");
    await page.keyboard.type("Ke6\n");
    await shows(page, "#error", "Ke6");
    await page.getByLabel("Moves to add").fill("P-K3 Kt-QB3");
    await press(page, "Enter");
    await reads(page, ".score [aria-current]", "3.Nc3");
    await button(page, "Save").click();
    await page.waitForURL(/games\/2/);
    await shows(page, "#database", "2 games");
    assert.equal(stored(server, 2), "1. d4 d5 2. c4 e6 3. Nc3 *");
    await page.goto(`${server.address}games/new`);
    await reads(page, ".score", "No moves yet.");
  },
  { pgn },
);

view(
  "unsaved work outlasts a reload, a lost connection and the tab",
  "games/1?ply=3",
  async (page, server) => {
    await play(page, "b8c6");
    await shows(page, ".score", "Nc6");
    await page.route("**/api/edit?*", (route) => route.abort());
    await page.getByLabel("Comment", { exact: true }).fill("Typed offline");
    await shows(page, "#error", "does not answer");
    await page.unroute("**/api/edit?*");
    await page.reload();
    await reads(page, ".comment", "Typed offline");
    assert.ok(await button(page, "Undo").isEnabled());

    const other = await page.context().newPage();
    await other.goto(`${server.address}games`);
    await other.locator(".unsaved a").click();
    await reads(other, ".comment", "Typed offline");
    await button(other, "Discard").click();
    await reads(other, ".score", "1.e4 e5 2.Nf3 *");
    await page.reload();
    await reads(page, ".comment", "Typed offline");
    assert.doesNotMatch(stored(server), /Nc6/);
  },
  { pgn },
);

view(
  "another database of the same name does not get the unsaved work",
  "games/1?ply=3",
  async (page) => {
    await play(page, "b8c6");
    await shows(page, ".score", "Nc6");
    await page.route("**/api/info*", async (route) => {
      await route.fulfill({ json: { ...(await (await route.fetch()).json()), key: "another" } });
    });
    await page.reload();
    await reads(page, ".score", "1.e4 e5 2.Nf3 *");
    await page.unroute("**/api/info*");
    await page.reload();
    await shows(page, ".score", "Nc6");
  },
  { pgn },
);

view(
  "a second new game leaves the unsaved first one alone",
  "games/new?moves=d4+d5",
  async (page, server) => {
    await reads(page, ".score", "1.d4 d5 *");
    await page.goto(`${server.address}?moves=c4`);
    await page.getByRole("link", { name: "New game" }).click();
    await reads(page, ".score", "1.c4 *");
    await button(page, "Save").click();
    await page.waitForURL(/games\/2/);
    await page.goto(`${server.address}games`);
    await page.getByRole("link", { name: "New game", exact: true }).last().click();
    await reads(page, ".score", "No moves yet.");
    await page.goBack();
    await page.locator(".unsaved a").click();
    await reads(page, ".score", "1.d4 d5 *");
  },
  { pgn },
);

view(
  "a tab asks before it closes on work that the browser does not keep",
  "games/1?ply=3",
  async (page) => {
    const asks = (tab) => tab.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    const other = await page.context().newPage();
    await other.goto(page.url());
    await settled(other);
    await play(page, "b8c6");
    await shows(page, ".score", "Nc6");
    assert.equal(await asks(page), false);
    await play(other, "d7d6");
    await shows(other, ".score", "d6");
    await page.waitForFunction(() => Object.values(localStorage).some((kept) => kept.includes("Nf3 d6")));
    assert.deepEqual([await asks(page), await asks(other)], [true, false]);
    await other.evaluate(() => {
      const { setItem } = Storage.prototype;
      Storage.prototype.setItem = function (...entry) {
        if (this === localStorage) throw new Error("full");
        setItem.apply(this, entry);
      };
    });
    await play(other, "d2d4");
    await shows(other, ".score", "d4");
    assert.equal(await asks(other), true);
  },
  { pgn },
);

view(
  "editing goes on when the connection is back",
  "games/1?ply=3",
  async (page) => {
    // The board takes moves once the page's last request has been answered.
    await page.locator("[data-square=b8].movable").waitFor();
    await page.context().setOffline(true);
    await press(page, "Delete");
    await shows(page, "#error", "does not answer");
    await page.context().setOffline(false);
    await press(page, "1");
    await reads(page, ".score", "1.e4 e5 *");
    await press(page, "1");
    await reads(page, ".score", "1.e4 e5! *");
  },
  { pgn },
);

view(
  "a game changed elsewhere is shown before it is replaced",
  "games/1?ply=3",
  async (page, server) => {
    await play(page, "b8c6");
    await changeElsewhere(server, '[White "Other"]\n\n1. d4 *');
    await button(page, "Save").click();
    await shows(page, ".theirs", "White: Other (yours: Orlwick)");
    assert.equal(stored(server), "1. d4 *");
    await changeElsewhere(server, "1. c4 *");
    await button(page, "Replace it with mine").click();
    await shows(page, ".theirs", "c4");
    await page.reload();
    await button(page, "Replace it with mine").click();
    await reads(page, ".state", "Saved");
    assert.match(stored(server), /Nc6/);

    await play(page, "f1b5");
    await changeElsewhere(server, "1. f4 *");
    await button(page, "Save").click();
    await button(page, "Save mine as a new game").click();
    await page.waitForURL(/games\/2/);
    assert.equal(stored(server), "1. f4 *");
    assert.match(stored(server, 2), /Bb5/);
  },
  { pgn },
);

view(
  "a game is deleted only after a question",
  "games/1",
  async (page, server) => {
    await button(page, "Tags").click();
    page.once("dialog", (dialog) => dialog.dismiss());
    await button(page, "Delete game").click();
    assert.match(stored(server), /e4/);
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Delete game").click();
    await reads(page, "h1", "0 games");
  },
  { pgn },
);

view("the explorer's figures follow the game, and add its moves", "games/1?ply=2", async (page) => {
  await button(page, "Explorer").click();
  await settled(page);
  await page.locator(".figures .tree tr", { hasText: "f4" }).locator(".bar").click();
  await reads(page, ".score [aria-current]", "2.f4");
  await shows(page, ".figures .top-games", "Anderssen");
});

view(
  "without the token nothing is saved and no engine runs",
  "games/1?ply=3",
  async (page, server) => {
    await play(page, "b8c6");
    await button(page, "Save").click();
    await shows(page, "#error", "token");
    await page.getByRole("switch").check();
    await shows(page, ".engine", "token");
    await page.getByRole("switch").uncheck();
    await page.goto(`${page.url()}#token=${server.token}`);
    await page.waitForFunction(() => document.querySelector(".saving .primary")?.title.startsWith("Save"));
    await shows(page, ".score", "Nc6");
    await save(page);
    assert.doesNotMatch(page.url(), /token/);
  },
  { pgn, withToken: false },
);

view(
  "a read-only server offers no Save and no engine",
  "games/1",
  async (page) => {
    await page.locator(".score").waitFor();
    assert.deepEqual([await button(page, "Save").count(), await page.getByRole("switch").count()], [0, 0]);
  },
  { pgn, flags: ["--read-only"] },
);
