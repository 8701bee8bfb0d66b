// The server's API, which docs/api.md describes.

/**
 * @typedef {{ eco: string, name: string }} Opening
 * @typedef {{ name: string, value: string | null, help: string }} FilterSpec
 * @typedef {{ name: string, games: number, players: number, variants: Record<string, number>,
 *   filters: FilterSpec[], notations: string[] }} Info
 * @typedef {{ fen: string, check: boolean }} Position
 * @typedef {Position & { number: string, text: string, san: string, uci: string, from: string | null,
 *   to: string | null, rook: string | null, promotion: string | null }} Move
 * @typedef {{ variant: string, start: Position, moves: Move[], ending: string | null, legal: Move[] }} Played
 * @typedef {{ comments: string[], moves: AnnotatedMove[] }} Line
 * @typedef {Move & { nags: number[], comments: string[], variations: Line[] }} AnnotatedMove
 * @typedef {Line & { tags: Record<string, string>, variant: string, opening: Opening | null, ending: string | null,
 *   start: Position, pgn: string }} Game
 * @typedef {{ id: number, white: string, black: string, whiteElo: number | null, blackElo: number | null,
 *   result: string, date: string, event: string, eco: string | null, opening: string | null, plies: number,
 *   ply: number | null, san?: string | null }} Hit
 * @typedef {{ asked: string, spellings: string[], suggestions: string[] }} NameMatch
 * @typedef {{ games: number, white: number, draws: number, black: number }} Results
 * @typedef {Results & { san: string, share: number, averageRating: number | null, performance: number | null,
 *   lastYear: number | null, reached: number, opening: Opening | null }} MoveStats
 * @typedef {Results & { opening: Opening | null, moves: MoveStats[], topGames: Hit[], names: NameMatch[] }} Exploration
 * @typedef {{ setAside: boolean, topic: string, line: number, game: string | null, message: string }} Diagnostic
 */

/**
 * @param {string} route What follows `/api/`.
 * @param {URLSearchParams | Record<string, string>} params
 * @param {RequestInit} options
 * @throws {Error} With the cause that the server names.
 */
export async function request(route, params = {}, options = {}) {
  const response = await fetch(`/api/${route}?${new URLSearchParams(params)}`, options).catch((error) => {
    throw error instanceof TypeError ? new Error("The server does not answer. Is tabiya serve still running?") : error;
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(answer.error);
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
