// A ChessBase or Scid database is several files, which must reach the server together.

/** @typedef {{ name: string, file: Blob }} Upload */

const BLOCK = 512;
/** The file that every database of a format has. */
const INDEX = /\.(cbh|si[345])$/i;

/**
 * What the files of one database share. A Scid copy may lie beside its ChessBase original.
 * @param {string} name
 */
const stemOf = (name) => name.toLowerCase().replace(/\.(?:s[ign]([345])|[^./]*)$/, ".$1");

/**
 * A member's header in a tar archive.
 * @param {string} name At most 100 bytes.
 * @param {number} size
 */
function header(name, size) {
  const block = new Uint8Array(BLOCK);
  /** @type {(offset: number, text: string) => unknown} */
  const put = (offset, text) => new TextEncoder().encodeInto(text, block.subarray(offset));
  put(0, name);
  put(100, "0000644");
  put(124, size.toString(8).padStart(12, "0"));
  // The checksum's own field counts as spaces. An ordinary file's type, 0, follows it.
  put(148, "        0");
  put(257, "ustar\u000000");
  const sum = block.reduce((sum, byte) => sum + byte, 0);
  put(148, `${sum.toString(8).padStart(6, "0")}\0`);
  return block;
}

/**
 * Joins the files of each database into an archive under its index's name. Nothing is read until that is sent.
 * @param {Upload[]} uploads
 * @returns {Upload[]}
 */
export function bundled(uploads) {
  const indexes = new Map(uploads.filter(({ name }) => INDEX.test(name)).map(({ name }) => [stemOf(name), name]));
  const indexOf = (/** @type {Upload} */ { name }) => !/\.(pgn|cbv|zip)$/i.test(name) && indexes.get(stemOf(name));
  return [...Map.groupBy(uploads, indexOf)].flatMap(([index, files]) => {
    if (!index) return files;
    const members = files.flatMap(({ name, file }) => [
      header(`games${name.slice(name.lastIndexOf("."))}`, file.size),
      file,
      new Uint8Array((BLOCK - (file.size % BLOCK)) % BLOCK),
    ]);
    return [{ name: index, file: new Blob([...members, new Uint8Array(2 * BLOCK)]) }];
  });
}
