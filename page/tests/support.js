// What the browser tests share: databases, one browser, and ways to use the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { TABIYA, launch, serve } from "./harness.js";

export const MARKUP = "<img src=x onerror=window.injected=true>";
export const WHITE = `Markup, ${MARKUP}`;
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

const folder = mkdtempSync(join(tmpdir(), "tabiya-"));
let shared, browser;
let databases = 0;

/** A server on a new database. With no games, the server creates it. */
async function serverOn(pgn, flags = []) {
  const database = join(folder, `${++databases}.db`);
  const run = (command, ...args) =>
    execFileSync(TABIYA, [command, database, ...args], { encoding: "utf8", stdio: "pipe" });
  writeFileSync(`${database}.pgn`, pgn);
  if (pgn) run("import", `${database}.pgn`);
  return { ...(await serve(database, ...flags)), run };
}

before(async () => {
  // Ids 1 and 2 are the games beside this file, whose names and comments hold HTML. The last forty make a second page.
  const files = ["tests/games.pgn", "../fixtures/classics.pgn"].map((path) => readFileSync(path, "utf8"));
  const filler = Array.from({ length: 40 }, (_, n) => `[Round "${n}"]\n\n1. a3 *\n`);
  shared = await serverOn([...files, ...filler].join("\n"));
  browser = await launch();
});

after(async () => {
  shared?.stop();
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/**
 * A test on a fresh page, which must throw nothing, run no markup and ask nothing of any other host.
 * With `pgn` it has a server of its own, started with `flags`.
 */
export function view(name, path, body, { pgn, flags, withToken = true, ...options } = {}) {
  test(name, async (t) => {
    const server = pgn === undefined ? shared : await serverOn(pgn, flags);
    const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
    t.after(() => (server === shared || server.stop(), context.close()));
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(server.address) || faults.push(request.url()));
    await page.goto(server.address + path + (withToken ? `#token=${server.token}` : ""));
    await settled(page);
    await body(page, server);
    assert.equal(await page.evaluate(() => window.injected), undefined);
    assert.equal(await page.locator("main :is(img, script, b, i, u)").count(), 0);
    assert.deepEqual(faults, []);
  });
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Waits until the first match has exactly this text. */
export async function reads(page, selector, text) {
  const has = ([selector, text]) => document.querySelector(selector)?.textContent.replace(/\s+/g, " ").trim() === text;
  await page.waitForFunction(has, [selector, text]).catch(async () => {
    assert.equal((await page.locator(selector).first().textContent()).replace(/\s+/g, " ").trim(), text);
  });
}

/** Makes moves such as `e2e4`, each as soon as the board takes it. */
export async function play(page, ...moves) {
  for (const move of moves) {
    await page.locator(`[data-square=${move.slice(0, 2)}].movable`).click();
    await page.locator(`[data-square=${move.slice(2)}].target`).click();
  }
}

export const settled = (page) => page.waitForSelector("main > [aria-busy=false]", { state: "attached" });
export const square = (page, name) => page.locator(`[data-square=${name}]`);
export const param = (page, name) => page.evaluate((name) => new URLSearchParams(location.search).get(name), name);
export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export async function click(page, ...squares) {
  for (const name of squares) await square(page, name).click();
  await settled(page);
}

export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

export async function enter(page, text) {
  await page.getByLabel("FEN or moves").fill(text);
  await page.keyboard.press("Enter");
}

export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFileSync(await file.path(), "utf8");
}
