// Generated from crates/api/src/json by its tests.
export type Check = { file?: string, input_line: number, title: string | null, tags: { [key in string]: string }, comments: Array<string>, start: string, moves: Array<CheckMove>, final: string, winner: Side | null, resigned: Side | null, proved_winners: Array<Side | null>, hidden_blunders: Array<HiddenBlunder>, first_won: Won | null, won_for_good: Won | null, summary: { [key in string]: { [key in string]: number } }, costs: { [key in string]: Costs }, costliest: Array<number>, warnings: Array<Warning>, skipped: Array<Skipped>, notes: Array<Note>, };
export type CheckMove = { ply: number, number: number, side: Side, move: string, position: string, before: Outcome, after: Outcome, verdict: Verdict, better: Array<string>, won: number, given: number, net_before: number | null, tiebreak_before: Outcome | null, net_after: number | null, tiebreak_after: Outcome | null, 
/**
 * The guessed final margin in seeds for the mover, before the move.
 */
estimate: number | null, likely_blunder: boolean, cheaper: Array<string>, suggested: string | null, cost_low: number, cost_high: number, cost_estimate: number | null, net_low: number, net_high: number, net_estimate: number | null, mark: string, glyphs: Array<string>, comments: Array<string>, variations: Array<Variation>, };
export type Cost = { cost_low: number, cost_high: number, cost_estimate: number | null, };
export type Costing = { cheaper: Array<string>, suggested: string | null, cost_low: number, cost_high: number, cost_estimate: number | null, net_low: number, net_high: number, net_estimate: number | null, };
export type Costs = { proved_moves: number, mean_proved: number | null, estimated_moves: number, mean_estimated: number | null, };
export type CountedTo = "end" | "table" | "capture";
export type Estimate = { 
/**
 * The guessed margin in seeds.
 */
margin: number, move: string, };
export type Forecast = { 
/**
 * Of the position's certificate.
 */
estimated_bytes: number, 
/**
 * Whether `GET /api/certificate` is likely to give it.
 */
likely_in_reach: boolean, };
export type GameRecord = { title: string | null, tags: Array<[string, string]>, comments: Array<string>, start: string, start_winner: Side | null, first_number: number, moves: Array<RecordMove>, warnings: Array<Warning>, skipped: Array<Skipped>, notes: Array<Note>, };
export type GameTree = { start: string, first_number: number | null, title: string | null, tags: Array<[string, string]>, comments: Array<string>, moves: Array<TreeMove>, };
export type GradedLine = { start: string, tags: { [key in string]: string }, moves: Array<GradedMove>, };
export type GradedMove = { move: string, before: Outcome, after: Outcome, better: Array<string>, };
export type HiddenBlunder = { side: Side, first_ply: number, last_ply: number, };
export type Limits = { max_time: number, max_body_bytes: number, max_games: number, max_plies: number, max_certificate_bytes: number, build_command: string, max_connections: number, max_searches: number, hash_bytes: number, searches: number, };
export type Longest = { distance: number, position: string, };
export type Net = { net_low: number, net_high: number, net_estimate: number | null, };
export type Note = { input_line: number, message: string, };
export type Outcome = "win" | "loss" | "unknown";
export type Query = { position: string, to_move: Side, passed: boolean, source: "table" | "book" | "search" | "work" | "rules" | "none", moves: Array<QueryMove>, line: Array<string>, line_cut_short: boolean, within: number | null, within_to: CountedTo | null, quickest: boolean, via_tables: boolean, progress: boolean, estimate: Estimate | null, search: Search | null, interrupted: boolean, outcome: Outcome, net: number | null, tiebreak: Outcome | null, distance: number | null, distance_to: CountedTo | null, };
export type QueryMove = { move: string, position: string, 
/**
 * For a move that loses: the opponent's legal replies, and how many of them keep the win.
 */
replies: number | null, winning_replies: number | null, won: number, given: number, within: number | null, within_to: CountedTo | null, outcome: Outcome, net: number | null, tiebreak: Outcome | null, distance: number | null, distance_to: CountedTo | null, };
export type RecordMove = { move: string, position: string, won: number, given: number, winner: Side | null, mark: string, glyphs: Array<string>, comments: Array<string>, variations: Array<Variation>, };
export type Replay = { position: string, passed: boolean, winner: Side | null, moves: Array<Step>, };
export type Search = { depth: number, nodes: number, seconds: number, };
export type Side = "south" | "north";
export type Skipped = { input_line: number, text: string, };
export type Step = { move: string, position: string, won: number, given: number, winner: Side | null, };
export type Table = { cowries: number, seeds: number, positions: number, values: Array<ValueCount>, distances: Array<number>, longest: Longest, value_bytes: number, distance_bytes: number | null, format_version: number, hash: string, };
export type TreeMove = { 
/**
 * The place in the list of the move before, which must be an earlier one; `null` for a first move.
 */
parent: number | null, move: string, mark: string, glyphs: Array<string>, comments: Array<string>, 
/**
 * Comments before it. Unless it begins a variation they come after it, since a record has no other place.
 */
preface: Array<string>, };
export type ValueCount = { net: number, tiebreak: string, count: number, };
export type Variation = { comments: Array<string>, moves: Array<RecordMove>, };
export type Verdict = "optimal" | "sound" | "inaccuracy" | "blunder" | "unknown";
export type Warning = { ply: number, input_line: number, message: string, };
export type Won = { ply: number, winner: Side, };
