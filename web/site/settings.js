// `web/build` writes the site's own values in place of these.

/** @type {Record<string, {folder: string, bytes: number, piece_bytes: number, has_whole: boolean}>} */
export const TABLES = {};
