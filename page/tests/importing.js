// Importing files, and fixing the games that are set aside.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { MARKUP, button, play, reads, shows, view } from "./support.js";

const game = (white, moves) => `[White "${white}"]\n[Black "Hale"]\n[Result "*"]\n\n${moves} *\n\n`;
const FAULTY =
  game("Illegal", "1. e4 e5 2. Ke3 Nc6") +
  game("Vague", "1. d4 d5 2. Nf3 Nf6 3. Nd2 e6") +
  game("Junk", "1. e4 Zz9 Zz8");

view(
  "a new database opens on Import, and takes dropped and chosen files",
  "",
  async (page, server) => {
    await shows(page, "h1", "Add the first games");
    await page.evaluate(
      ([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
      },
      [`${MARKUP}.pgn`, game("Orlwick", "1. e4") + FAULTY],
    );
    await shows(page, ".uploads li", `${MARKUP}.pgn1 game imported, 3 set aside`);
    await shows(page, "h2", "3 games set aside");

    const file = (name, buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
    const packed = file("more.pgn.gz", gzipSync(game("Tamsin", "1. c4") + game("Quill", "1. f4")));
    await page
      .getByLabel("Files to import")
      .setInputFiles([file("paper.pdf", Buffer.from("%PDF-1.4\n\0\0")), packed, packed]);
    await shows(page, ".uploads li", "0 games imported, 2 already there");
    assert.equal(await page.locator(".uploads .failure").count(), 1);
    await shows(page, "#database", "3 games");
    await page.getByRole("link", { name: "2 games imported" }).click();
    await reads(page, "h1", "2 games");
    server.run("check");
  },
  { pgn: "" },
);

view(
  "games that were deleted or set aside are not counted as already there",
  "import",
  async (page, server) => {
    const buffer = Buffer.from(game("Orlwick", "1. e4") + game("Quill", "1. f4") + FAULTY);
    const choose = () =>
      page.getByLabel("Files to import").setInputFiles({ name: "club.pgn", buffer, mimeType: "text/plain" });
    await choose();
    await shows(page, "h2", "3 games set aside");
    server.run("delete", "--id", "1", "--apply");
    await choose();
    await shows(page, ".uploads li", "0 games imported, 1 already there, 1 deleted earlier, 3 set aside earlier");
  },
  { pgn: "" },
);

view(
  "games set aside are fixed on the board or in the text, or discarded",
  "import",
  async (page, server) => {
    const fix = (name) => page.locator(".rejects tr", { hasText: name }).getByRole("link").click();
    await fix("Illegal");
    await reads(page, "mark.failure", "Ke3");
    assert.ok(await button(page, "Save").isDisabled());
    await play(page, "e1e2");
    await reads(page, ".summary h2", "1 game read");
    await button(page, "Save").click();
    await shows(page, "h2", "2 games set aside");

    await fix("Vague");
    await button(page, "Nfd2").click();
    await reads(page, ".summary h2", "1 game read");
    await page.getByRole("link", { name: "Edit the text" }).click();
    await page
      .getByLabel("The game's text")
      .fill((await page.getByLabel("The game's text").inputValue()).replace("e6", "g6"));
    await page.reload();
    await button(page, "Read the game").click();
    await shows(page, ".score", "g6");
    await button(page, "Save").click();

    await fix("Junk");
    await button(page, "Discard").click();
    await page.waitForURL(/import/);
    assert.equal(
      server.run("export", "--format", "moves"),
      "1. e4 e5 2. Ke2 Nc6 *\n1. d4 d5 2. Nf3 Nf6 3. Nfd2 g6 *\n",
    );
    assert.equal(server.run("rejects", "--format", "json"), "");
  },
  { pgn: FAULTY },
);

view(
  "the files of a ChessBase or Scid database are imported together",
  "import",
  async (page) => {
    const folder = "../fixtures/native/";
    const files = readdirSync(folder).filter((name) => /\.(cb[^v]|s.4)$/.test(name));
    await page.getByLabel("Files to import").setInputFiles(files.map((name) => folder + name));
    await page.locator(".uploads li").nth(1).getByRole("link").waitFor();
    const rows = await page.locator(".uploads li").allTextContents();
    assert.deepEqual(
      rows.map((row) => /\.(cbh|si4)[1-9]\d* games imported/.exec(row)?.[1]),
      ["cbh", "si4"],
    );
  },
  { pgn: "" },
);
