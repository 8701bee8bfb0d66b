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
  has: (key) => (tabStore.get(key) ?? browserStore.get(key)) !== undefined,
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
    const isShared = (value !== undefined || isOwn(key)) && browserStore.set(key, value);
    const isKept = tabStore.set(key, value) && isShared;
    if (value === undefined) written.delete(key);
    else written.set(key, isKept);
  },
};

/** @param {string} key */
const isOwn = (key) => JSON.stringify(browserStore.get(key)) === JSON.stringify(tabStore.get(key));

/**
 * This page's work, and whether the browser had room for it.
 * @type {Map<string, boolean>}
 */
const written = new Map();

// Work that did not fit, or whose place another tab has taken, would go with this tab.
addEventListener("beforeunload", (event) => {
  if ([...written].some(([key, isKept]) => !isKept || !isOwn(key))) event.preventDefault();
});
