// Starts the real binary and a real Chromium, both on this machine alone.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const TABIYA = process.env.TABIYA ?? "../target/release/tabiya";

export async function serve(database) {
  const server = spawn(TABIYA, ["serve", database, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  await once(server, "spawn");
  for await (const address of createInterface(server.stdout)) return { address, stop: () => server.kill() };
  throw new Error("tabiya serve ended without an address");
}

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const places = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("put chromium on PATH, or name it in CHROMIUM");
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: off.map((feature) => `--disable-${feature}`) });
}
