// Starts the real binary and a real browser, both on this machine alone.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, firefox } from "playwright-core";

export const TABIYA = process.env.TABIYA ?? "../target/release/tabiya";

export async function serve(database, ...options) {
  const server = spawn(TABIYA, ["serve", database, "--port", "0", ...options], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server, "spawn");
  for await (const printed of createInterface(server.stdout)) {
    const [address, token] = printed.split("#token=");
    return { address, token, stop: () => server.kill() };
  }
  throw new Error("tabiya serve ended without an address");
}

function program(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const places = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? places.find(existsSync);
  if (!path) throw new Error(`put ${names[0]} on PATH, or name it in ${variable}`);
  return path;
}

/** This channel drives an ordinary Firefox, by WebDriver BiDi. Playwright 1.66 sends a command that ESR 153 lacks. */
export function launchFirefox() {
  return firefox.launch({ channel: "moz-firefox", executablePath: program("FIREFOX", ["firefox", "firefox-esr"]) });
}

export function launch() {
  const executablePath = program("CHROMIUM", ["chromium", "chromium-browser"]);
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: off.map((feature) => `--disable-${feature}`) });
}
