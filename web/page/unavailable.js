/** The solver is gone or busy, and may be back in a moment. */
export class Unavailable extends Error {}
