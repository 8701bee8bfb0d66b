// Proofreading a book.

import assert from "node:assert/strict";

import { button, play, press, reads, shows, square, view } from "./support.js";

const BOOK = `GAME 1.

White: Orlwick.  Black: Hale.

1. P-K4 P-K4 2. Kt-B3 P-Q3 3. P-Q4 PxP
4. QxP B-K2 5. B-K2 P-QR3

And White wins.

GAME 2.

White: Morphy.  Black: Duke.

1. P-K4 P-K4 2. Kt-KB3 P-Q3 3. P-Q4 B-Kt5
4. PxP BxKt 5. QxB PxP 6. RxQ Kt-KB3
7. Q-QKt3 Q-K2 8. Kt-B3 P-B3

And White wins.
`;

async function paste(page, text) {
  await page.getByLabel("Text to convert").fill(text);
  await button(page, "Read the games").click();
  await page.locator(".score").waitFor();
}

view("the text follows the board, and the board the text", "convert?example=1&game=1", async (page) => {
  const printed = [];
  for (let ply = 0; ply < 33; ply++) {
    await page.keyboard.press("ArrowRight");
    printed.push(await page.locator(".page .current").textContent());
  }
  assert.equal(printed.slice(0, 8).join(), "P-K4,P-K4,Kt-KB3,P-Q3,P-Q4,B-Kt5,PxP,BxKt");
  assert.equal(printed.slice(22).join(), "Castles QR,R-Q sq,RxKt,RxR,R-Q sq,Q-K3,BxR,KtxR,Q-Kt8,KtxQ,R-Q8");
  await page.locator(".page span", { hasText: "Q-QKt3" }).click();
  await reads(page, ".score [aria-current]", "7.Qb3");
});

view("an illegal move is marked, with its board and reason, and counted", "convert", async (page) => {
  await paste(page, '[White "A"]\n\n1. e4 e5 2. Ke3 Nc6 *\n');
  await reads(page, ".summary h2", "No game was read, 1 set aside");
  await reads(page, "mark.failure.current", "Ke3");
  await shows(page, ".review", "Illegal move 2. Ke3");
  assert.equal(await square(page, "e5").getAttribute("aria-label"), "e5, black pawn");
  assert.doesNotMatch(await page.locator("main").innerText(), /KQkq/);
});

view(
  "doubts and failures are settled by key and click, and saved once",
  "convert",
  async (page, server) => {
    await paste(page, BOOK);
    await reads(page, ".summary h2", "1 game read, 1 set aside");
    await press(page, "n");
    await reads(page, "mark.doubt.current", "Kt-B3");
    await page.locator(".review").getByRole("button", { name: "Nf3" }).click();
    await shows(page, ".page", "2. Kt-KB3 P-Q3 3. P-Q4 PxP");
    await press(page, "n");
    await reads(page, "mark.failure.current", "RxQ");
    await play(page, "f1c4");
    await reads(page, ".summary h2", "2 games read");
    await page.reload();
    await button(page, "Save").click();
    await reads(page, ".state", "2 games saved");
    await button(page, "Save").click();
    await reads(page, ".state", "2 games saved");

    await button(page, "Undo").click();
    await reads(page, ".summary h2", "1 game read, 1 set aside");
    await page.getByRole("link", { name: "Edit the text" }).click();
    await paste(page, BOOK.replace("Kt-B3 P-Q3", "Kt-QB3 P-Q3").replace("RxQ", "B-QB4"));
    await button(page, "Save").click();
    await reads(page, ".state", "2 games saved");
    const games = server.run("export", "--format", "moves").trim().split("\n");
    assert.deepEqual(
      games.map((moves) => moves.replace(/^{.*?} /, "").slice(0, 15)),
      ["1. e4 e5 2. Nc3", "1. e4 e5 2. Nf3"],
    );
    server.run("undo", "--apply");
    server.run("undo", "--apply");
    assert.equal(server.run("export"), "");
  },
  { pgn: "" },
);

view(
  "saving another text replaces no game of the first, nor one that was changed elsewhere",
  "convert",
  async (page, server) => {
    async function save(text) {
      await page.goto(`${server.address}convert`);
      await paste(page, text);
      await Promise.all([page.waitForResponse(/api\/games/), button(page, "Save").click()]);
    }
    await save("1. e4 e5 2. Nf3 Nc6 *");
    await save("1. e4 e5 2. Nf3 d6 *");
    await save('[White "Hale"]\n\n1. d4 d5 2. c4 e6 *');
    server.run("edit", "3", "--set", "Site=Riga", "--apply");
    await save('[White "Hale"]\n\n1. d4 d5 2. c4 c6 *');
    await shows(page, "#error", "left as it is: game 3");
    const stored = server.run("export", "--format", "moves");
    assert.equal(stored, "1. e4 e5 2. Nf3 Nc6 *\n1. e4 e5 2. Nf3 d6 *\n1. d4 d5 2. c4 e6 *\n");
  },
  { pgn: "" },
);

view("the text follows a game that is printed in two columns", "convert", async (page) => {
  const [left, right] = [
    ["1. P-K4      P-K4", "2. Kt-KB3    P-Q3", "3. P-Q4      B-Kt5", "4. PxP       BxKt"],
    ["5. QxB       PxP", "6. B-QB4     Kt-KB3", "7. Q-QKt3    Q-K2", "8. Kt-B3     P-B3"],
  ];
  const rows = left.map((row, index) => `${row.padEnd(22)}|  ${right[index]}`);
  await paste(page, `GAME 1.\n\nWhite: Morphy.  Black: Duke.\n\n${rows.join("\n")}\n\nAnd White wins.\n`);
  const printed = [];
  for (let ply = 0; ply < 16; ply++) {
    await page.keyboard.press("ArrowRight");
    printed.push(await page.locator(".page .current").textContent());
  }
  assert.deepEqual(
    printed,
    [...left, ...right].flatMap((row) => row.split(/ +/).slice(1)),
  );
});
