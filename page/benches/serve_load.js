// Starts `tabiya serve`, and has clients wander down the opening tree as fast as it answers.
//
//     node page/benches/serve_load.js games.db [--clients 32] [--seconds 30] [--filters "min-elo=2600"] [--save]
//
// TABIYA names the binary. Each step makes the two requests that the page makes for a move.
// With --save, one more client changes the first games and changes them back, so give it a copy.
// The exit status is 1 if any request fails or any answer is inconsistent.

import { spawn } from "node:child_process";
import { Agent, get } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";

const MAX_PLIES = 30;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clients: { type: "string", default: "32" },
    seconds: { type: "string", default: "30" },
    filters: { type: "string", default: "" },
    save: { type: "boolean", default: false },
  },
});
if (positionals.length !== 1) throw new Error("name one database");

const agent = new Agent({ keepAlive: true });
/** @type {Record<string, number[]>} Milliseconds, by route. */
const times = { explore: [], position: [], ...(values.save && { save: [] }) };
/** @type {unknown[]} */
const errors = [];

/**
 * @param {string} address
 * @param {string} route
 * @param {string} query
 * @returns {Promise<any>}
 */
async function ask(address, route, query) {
  const started = performance.now();
  /** @type {import("node:http").IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    get(`${address}api/${route}?${query}`, { agent }, resolve).on("error", reject);
  });
  const answer = await json(response);
  if (response.statusCode !== 200) throw new Error(`${route}?${query}: ${JSON.stringify(answer)}`);
  times[route].push(performance.now() - started);
  return answer;
}

/**
 * Plays moves in proportion to their games, and starts again where a line runs out.
 * @param {string} address
 * @param {number} seed
 * @param {number} deadline
 */
async function wander(address, seed, deadline) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  /** @type {{ san: string, games: number, reached: number }[]} */
  let line = [];
  while (performance.now() < deadline) {
    const query = String(new URLSearchParams({ moves: line.map((move) => move.san).join(" ") }));
    try {
      const [found] = await Promise.all([
        ask(address, "explore", `${query}&top=8&${values.filters}`),
        ask(address, "position", query),
      ]);
      const promised = line.at(-1)?.reached ?? found.games;
      if (found.games !== promised) throw new Error(`${query}: ${found.games} games, not ${promised}`);
      let left = random() * found.games;
      const next = found.moves.find((/** @type {(typeof line)[0]} */ move) => (left -= move.games) < 0);
      line = next && line.length < MAX_PLIES ? [...line, next] : [];
    } catch (error) {
      errors.push(error);
      line = [];
    }
  }
}

/**
 * Adds a tag to a game and takes it out again, which leaves the explorer's figures as they are.
 * @param {string} address
 * @param {string} token
 * @param {number} deadline
 */
async function save(address, token, deadline) {
  for (let id = 1; performance.now() < deadline; id++) {
    const url = `${address}api/games/${id}`;
    /** @type {any} */
    const { pgn } = await (await fetch(url)).json();
    for (const body of [pgn.replace("\n\n", '\n[Load "test"]\n\n'), pgn]) {
      const started = performance.now();
      const response = await fetch(url, { method: "PUT", body, headers: { authorization: `Bearer ${token}` } });
      const answer = await response.text();
      if (response.ok) times.save.push(performance.now() - started);
      else errors.push(answer);
    }
  }
}

const binary = process.env.TABIYA ?? "target/release/tabiya";
const server = spawn(binary, ["serve", positionals[0], "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const { value: printed } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  if (!printed) throw new Error("tabiya serve did not start");
  const [address, token] = printed.split("#token=");
  const started = performance.now();
  const deadline = started + Number(values.seconds) * 1000;
  const clients = Array.from({ length: Number(values.clients) }, (_, n) => wander(address, n * 7919, deadline));
  await Promise.all([...clients, values.save && save(address, token, deadline)]);
  const seconds = (performance.now() - started) / 1000;
  for (const [route, all] of Object.entries(times)) {
    all.sort((a, b) => a - b);
    const [median, tail] = [0.5, 0.99].map((part) => all[Math.floor(all.length * part)]?.toFixed(1));
    const rate = Math.round(all.length / seconds);
    console.log(`${route}: ${all.length} answers, ${rate} a second, median ${median} ms, 99th percentile ${tail} ms`);
  }
  console.log(`${errors.length} errors`, ...errors.slice(0, 3));
  process.exitCode = errors.length ? 1 : 0;
} finally {
  agent.destroy();
  server.kill();
}
