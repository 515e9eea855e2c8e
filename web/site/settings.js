// `web/build` writes the site's own values in place of these.

/** @typedef {{start: number, end: number}} Range */
/** @type {Record<string, {folder: string, bytes: number, piece_bytes: number, model: Range, has_whole: boolean}>} */
export const TABLES = {};
