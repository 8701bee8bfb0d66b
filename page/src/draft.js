// A game being edited: its changes, their undo, and the copy that outlasts a reload.

import { ApiError, get, post, request, statusOf } from "./api.js";
import { browserStore, workStore } from "./storage.js";
import { titleOf } from "./viewer.js";

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {{ path: string, edit: string | Record<string, unknown> }} Change An edit of `POST /api/edit`, and its place.
 * @typedef {{ pgn: string, path: string }} Version
 * @typedef {{ pgn: string, revision?: string }} Base The stored game from which the changes started.
 * @typedef {{ title: string, pgn: string, base: Base, pending: Change[], undo: Version[], redo: Version[] }} Kept
 */

const EMPTY_GAME = '[Event "?"]\n\n*';
const UNDO_STEPS = 500;
/** The characters of undo and of redo that outlast a reload. A browser has room for some five million in all. */
const KEPT_HISTORY = 200_000;

/** @param {string} database */
const prefixFor = (database) => `draft/${database}/`;

/**
 * The games of a database that have unsaved changes.
 * @param {string} database
 */
export function unsavedGames(database) {
  const keys = browserStore.keys().filter((key) => key.startsWith(prefixFor(database)));
  return keys.map((key) => ({ id: key.slice(prefixFor(database).length), title: browserStore.get(key)?.title }));
}

/**
 * An id for a new game, under which no unsaved one is kept.
 * @param {string} database
 */
export function freeId(database) {
  for (let number = 1; ; number++) {
    const id = number > 1 ? `new-${number}` : "new";
    if (!workStore.has(prefixFor(database) + id)) return id;
  }
}

/** @param {Version[]} versions */
function latest(versions) {
  let size = 0;
  return versions.slice(versions.findLastIndex(({ pgn }) => (size += pgn.length) > KEPT_HISTORY) + 1);
}

/**
 * Changes with the same key are one stretch of typing, and are undone together.
 * @param {Change} change
 */
function typingKey({ path, edit }) {
  return typeof edit === "object" && "comment" in edit ? path : undefined;
}

export class Draft {
  /** @type {Game | undefined} */
  game;
  /**
   * The stored game if it has changed since the editing began, and `null` if it has been deleted.
   * @type {Game | null | undefined}
   */
  conflict;
  /** @type {Version[]} */
  undo = [];
  /** @type {Version[]} */
  redo = [];
  /**
   * Changes that the server has yet to apply.
   * @type {Change[]}
   */
  pending = [];
  /** @type {Base} */
  #base = { pgn: "" };
  /** @type {string | undefined} */
  #typing;
  /** @type {Promise<unknown>} */
  #work = Promise.resolve();
  #params = { to: "san" };
  #key;
  #onChange;

  /**
   * @param {string} database
   * @param {string} id Or one from `freeId`.
   * @param {(path?: string) => void} onChange Given the place to show, if that has moved.
   */
  constructor(database, id, onChange) {
    this.id = id;
    this.isNew = id.startsWith("new");
    this.#key = prefixFor(database) + id;
    this.#onChange = onChange;
  }

  get isChanged() {
    return this.pending.length > 0 || (this.game !== undefined && this.game.editablePgn !== this.#base.pgn);
  }

  /**
   * Gets the game, with any changes that were kept.
   * @param {string} notation
   * @param {string} [opening] The PGN that a new game starts with.
   */
  load(notation, opening) {
    return this.#inTurn(async () => {
      this.#params = { to: notation };
      /** @type {Kept | undefined} */
      const kept = workStore.get(this.#key);
      const stored = await this.#stored().catch((error) =>
        kept && statusOf(error) === 404 ? null : Promise.reject(error),
      );
      if (kept && (kept.pending.length || kept.pgn !== stored?.editablePgn)) {
        this.game = await this.#view(kept.pgn);
        [this.#base, this.pending, this.undo, this.redo] = [kept.base, kept.pending, kept.undo, kept.redo];
        this.conflict = stored && stored.revision === kept.base.revision ? undefined : stored;
      } else if (stored) this.#adopt(stored);
      if (opening && this.game) this.#step(await this.#view(opening), "0");
      this.#changed();
      await this.#flush();
    });
  }

  /** @param {Change} change */
  apply(change) {
    // The first may be on its way already.
    const last = this.pending.slice(1).at(-1);
    if (last && typingKey(last) !== undefined && typingKey(last) === typingKey(change)) this.pending.pop();
    this.pending.push(change);
    this.#keep();
    return this.send();
  }

  /** Sends the changes that are waiting. */
  send() {
    return this.#inTurn(() => this.#flush());
  }

  /**
   * @param {"undo" | "redo"} direction
   * @param {string} path The place shown now.
   */
  travel(direction, path) {
    return this.#inTurn(async () => {
      await this.#flush();
      const version = this[direction].at(-1);
      if (!version || !this.game) return;
      const [left, game] = [{ pgn: this.game.editablePgn, path }, await this.#view(version.pgn)];
      this[direction].pop();
      this[direction === "undo" ? "redo" : "undo"].push(left);
      [this.game, this.#typing] = [game, undefined];
      this.#changed(version.path);
    });
  }

  /**
   * Goes back to the stored game. Undo brings the changes back.
   * @param {string} path
   */
  discard(path) {
    return this.#inTurn(async () => {
      const stored = await this.#stored();
      this.pending = [];
      this.#step(stored, path);
      this.#adopt(stored);
      this.#changed();
    });
  }

  /**
   * @param {"over" | "copy"} [how] Over the version in `conflict`, which the user has seen, or as a new game.
   * @returns {Promise<number | undefined>} The game's id, or nothing if there is a conflict to settle.
   */
  save(how) {
    return this.#inTurn(async () => {
      await this.#flush();
      const pgn = this.game?.editablePgn ?? "";
      const { revision = "" } = (how === "over" && this.conflict) || this.#base;
      try {
        /** @type {Game} */
        const saved = await (this.isNew || how === "copy"
          ? post("games", this.#params, pgn)
          : post(`games/${this.id}`, this.#params, pgn, { method: "PUT", headers: { "if-match": `"${revision}"` } }));
        this.#adopt(saved);
        return saved.id;
      } catch (error) {
        if (![404, 412].includes(statusOf(error))) throw error;
        this.conflict = statusOf(error) === 404 ? null : await this.#stored();
      } finally {
        this.#changed();
      }
    });
  }

  /** Deletes the stored game, unless it has changed since it was read. */
  remove() {
    return this.#inTurn(async () => {
      await request(`games/${this.id}`, {}, { method: "DELETE", headers: { "if-match": `"${this.#base.revision}"` } });
      workStore.set(this.#key, undefined);
    });
  }

  /**
   * Each job starts from the game that the one before has left.
   * @template T
   * @param {() => Promise<T>} job
   */
  #inTurn(job) {
    const result = this.#work.then(job);
    this.#work = result.catch(() => {});
    return result;
  }

  /** @returns {Promise<Game>} */
  #stored() {
    return this.isNew ? this.#view(EMPTY_GAME) : get(`games/${this.id}`, this.#params);
  }

  /**
   * @param {string} pgn
   * @param {Change} [change]
   * @returns {Promise<Game & { path: string }>}
   */
  #view(pgn, change) {
    return post("edit", this.#params, JSON.stringify({ pgn, ...change }));
  }

  /** @param {Game} stored */
  #adopt(stored) {
    [this.game, this.conflict, this.#typing] = [stored, undefined, undefined];
    this.#base = { pgn: stored.editablePgn, revision: stored.revision };
  }

  /**
   * @param {Game} game
   * @param {string} path Where undo goes back to.
   * @param {string} [typing]
   */
  #step(game, path, typing) {
    if (this.game && game.editablePgn !== this.game.editablePgn) {
      const goesOn = typing !== undefined && typing === this.#typing;
      if (!goesOn) this.undo = [...this.undo.slice(1 - UNDO_STEPS), { pgn: this.game.editablePgn, path }];
      [this.redo, this.#typing] = [[], typing];
    }
    this.game = game;
  }

  /** Sends the pending changes. One that is refused is dropped, and one that gets no answer waits. */
  async #flush() {
    while (this.game && this.pending.length) {
      const [change] = this.pending;
      const game = await this.#view(this.game.editablePgn, change).catch((error) => {
        if (error instanceof ApiError && [400, 413].includes(error.status)) this.pending.shift();
        this.#changed();
        throw error;
      });
      this.pending.shift();
      this.#step(game, change.path, typingKey(change));
      this.#changed(game.path === change.path ? undefined : game.path);
    }
  }

  /** @param {string} [path] */
  #changed(path) {
    this.#keep();
    this.#onChange(path);
  }

  #keep() {
    const { game, pending } = this;
    if (!game || !this.isChanged) return workStore.set(this.#key, undefined);
    const [undo, redo] = [latest(this.undo), latest(this.redo)];
    workStore.set(this.#key, { title: titleOf(game), pgn: game.editablePgn, base: this.#base, pending, undo, redo });
  }
}
