// The server's API, which docs/api.md describes.

import { browserStore } from "./storage.js";

/**
 * @typedef {{ eco: string, name: string }} Opening
 * @typedef {{ name: string, value: string | null, help: string, repeats: boolean }} FilterSpec
 * @typedef {{ name: string, key: string, games: number, players: number, variants: Record<string, number>,
 *   filters: FilterSpec[], motifs: { name: string, description: string }[], notations: string[],
 *   readOnly: boolean, hasToken: boolean }} Info
 * @typedef {{ fen: string, check: boolean }} Position
 * @typedef {Position & { number: string, text: string, san: string, uci: string, from: string | null,
 *   to: string | null, rook: string | null, promotion: string | null }} Move
 * @typedef {{ variant: string, start: Position, moves: Move[], ending: string | null, legal: Move[] }} Played
 * @typedef {{ comments: string[], moves: AnnotatedMove[] }} Line
 * @typedef {Move & { nags: number[], comments: string[], variations: Line[] }} AnnotatedMove
 * @typedef {Line & { tags: Record<string, string>, variant: string, opening: Opening | null, ending: string | null,
 *   start: Position, pgn: string, editablePgn: string, id?: number, revision?: string }} Game
 * @typedef {{ id: number, white: string, black: string, whiteElo: number | null, blackElo: number | null,
 *   result: string, date: string, event: string, eco: string | null, opening: string | null, plies: number,
 *   ply: number | null, matches?: { filter: string, path: string, text?: string }[], san?: string | null }} Hit
 * @typedef {{ asked: string, spellings: string[], suggestions: string[] }} NameMatch
 * @typedef {{ games: number, white: number, draws: number, black: number }} Results
 * @typedef {Results & { san: string, share: number, averageRating: number | null, performance: number | null,
 *   lastYear: number | null, reached: number, opening: Opening | null }} MoveStats
 * @typedef {{ san: string, games: number, nags: number[], id: number, path: string }} SideLineMove
 * @typedef {Results & { opening: Opening | null, moves: MoveStats[], topGames: Hit[], names: NameMatch[],
 *   variations?: { games: number, moves: SideLineMove[] } }} Exploration
 * @typedef {{ setAside: boolean, topic: string, line: number, game: string | null, message: string }} Diagnostic
 * @typedef {Game & { diagnostics: Diagnostic[] }} ReadGame
 * @typedef {{ games: ReadGame[], diagnostics: Diagnostic[] }} Converted
 */

export class ApiError extends Error {
  /**
   * The people whom a name fits, if that is the fault.
   * @type {string[] | undefined}
   */
  candidates;

  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} cause
   */
  constructor(status, cause = "The server does not answer. Is tabiya serve still running?") {
    super(cause);
    this.status = status;
  }
}

/**
 * The status of a failed request, or 0.
 * @param {unknown} error
 */
export function statusOf(error) {
  return error instanceof ApiError ? error.status : 0;
}

/** Keeps the token of the address that `serve` printed, and takes it out of sight. */
export function takeToken() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return false;
  browserStore.set("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

export function authorization() {
  return `Bearer ${browserStore.get("token") ?? ""}`;
}

/**
 * Why this page may not write or run the engine, if it may not.
 * @param {Info} info
 */
export function whyLocked({ readOnly, hasToken }) {
  if (readOnly) return "The server was started with --read-only.";
  return hasToken ? undefined : "Open the whole address that tabiya serve printed: its token allows this.";
}

/**
 * @param {string} route What follows `/api/`.
 * @param {URLSearchParams | Record<string, string>} params
 * @param {RequestInit} options
 * @throws {ApiError} With the cause that the server names.
 */
export async function request(route, params = {}, options = {}) {
  const headers = { authorization: authorization(), ...options.headers };
  const response = await fetch(`/api/${route}?${new URLSearchParams(params)}`, { ...options, headers }).catch(
    (error) => {
      throw error instanceof TypeError ? new ApiError(0) : error;
    },
  );
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new ApiError(response.status, answer.error), { candidates: answer.candidates });
}

/**
 * @param {string} route
 * @param {URLSearchParams | Record<string, string>} params
 * @param {string} body
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function post(route, params, body, options) {
  return (await request(route, params, { method: "POST", body, ...options })).json();
}

/**
 * Aborting the signal closes the connection, and that stops the server's search.
 * @param {string} route
 * @param {URLSearchParams | Record<string, string>} [params]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function get(route, params, signal) {
  return (await request(route, params, { signal })).json();
}
