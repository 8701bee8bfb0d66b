// What the browser keeps between visits. It may be full or switched off, so this page's memory backs it.

/** @type {Map<string, unknown>} */
const memory = new Map();

/**
 * @param {"localStorage" | "sessionStorage"} place For every tab, or for this one.
 */
function store(place) {
  return {
    /**
     * @param {string} key
     * @returns {any}
     */
    get(key) {
      if (memory.has(place + key)) return memory.get(place + key);
      try {
        return JSON.parse(window[place].getItem(key) ?? "null") ?? undefined;
      } catch {
        return undefined;
      }
    },
    /**
     * @param {string} key
     * @param {unknown} value `undefined` removes it.
     * @returns {boolean} Whether it will outlast a reload.
     */
    set(key, value) {
      memory.delete(place + key);
      try {
        if (value === undefined) window[place].removeItem(key);
        else window[place].setItem(key, JSON.stringify(value));
        return true;
      } catch {
        memory.set(place + key, value);
        return value === undefined;
      }
    },
    keys() {
      try {
        return Object.keys(window[place]);
      } catch {
        return [];
      }
    },
  };
}

export const browserStore = store("localStorage");
export const tabStore = store("sessionStorage");

/**
 * Unsaved work. A tab keeps its own copy, so that two tabs never replace each other's, and the
 * browser keeps the latest for when the tab has been closed.
 */
export const workStore = {
  /** @param {string} key */
  get(key) {
    if (tabStore.get(key) === undefined) tabStore.set(key, browserStore.get(key));
    return tabStore.get(key);
  },
  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    const isOwn = () => JSON.stringify(browserStore.get(key)) === JSON.stringify(tabStore.get(key));
    if (value !== undefined || isOwn()) browserStore.set(key, value);
    if (tabStore.set(key, value)) atRisk.delete(key);
    else atRisk.add(key);
  },
};

/** Work that the browser had no room for. */
const atRisk = new Set();
addEventListener("beforeunload", (event) => atRisk.size && event.preventDefault());
