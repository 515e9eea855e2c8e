/* A small alpha-beta engine that speaks UGI and probes the tables in its search.
 *
 *   cargo build --release -p kauri-c
 *   cc -std=c99 -O2 -I c/include c/examples/engine.c target/release/libkauri_c.a -lm -o engine
 *   kauri audit --engine './engine TABLES'
 */

#include <kauri.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIN = 1000, MAX_DEPTH = 64, DEFAULT_MILLISECONDS = 100 };

/* The board and the stores are those of the player to move first. */
typedef struct {
    kauri_board board;
    int stores[2];
    bool north_moves;
} position;

typedef struct {
    const kauri_tables *tables;
    int table_seeds;
    clock_t deadline;
    unsigned long nodes;
    bool out_of_time;
} search;

/* The rules */

static int total(const uint8_t *pits, int count) {
    int sum = 0;
    for (int pit = 0; pit < count; pit++) sum += pits[pit];
    return sum;
}

static position turned(const position *from) {
    position next = {.stores = {from->stores[1], from->stores[0]}, .north_moves = !from->north_moves};
    for (int pit = 0; pit < 12; pit++) {
        next.board.seeds[pit] = from->board.seeds[(pit + 6) % 12];
        next.board.cowries[pit] = from->board.cowries[(pit + 6) % 12];
    }
    return next;
}

static position after_any_pass(position at) {
    bool must_pass = total(at.board.cowries, 6) == 0 && total(at.board.seeds, 12) > 0;
    return must_pass ? turned(&at) : at;
}

static position play(position at, int pit) {
    uint8_t *seeds = at.board.seeds;
    uint8_t *cowries = at.board.cowries;
    int seeds_in_hand = seeds[pit];
    int cowries_in_hand = cowries[pit];
    seeds[pit] = 0;
    cowries[pit] = 0;
    for (; seeds_in_hand > 0; seeds_in_hand--) {
        pit = (pit + 1) % 12;
        if (pit >= 6 && cowries[pit] > 0 && seeds[pit] == 0) {
            at.stores[1]++;
        } else {
            seeds[pit]++;
        }
    }
    for (; cowries_in_hand > 0; cowries_in_hand--) {
        pit = (pit + 1) % 12;
        if (pit >= 6 && cowries[pit] == 0) {
            at.stores[0] += seeds[pit];
            seeds[pit] = 0;
        }
        cowries[pit]++;
    }
    return after_any_pass(turned(&at));
}

/* 1 if the mover has won, -1 if they have lost, and 0 while the game is open. */
static int result(const position *at) {
    if (at->stores[0] > 30) return 1;
    return at->stores[1] > 30 || total(at->board.cowries, 6) == 0 ? -1 : 0;
}

/* The search */

/* Whether a probe gave an answer. A damaged table ends the program, so that it never plays on bad data. */
static bool answered(kauri_status status) {
    if (status != KAURI_OK && status != KAURI_NOT_COVERED && status != KAURI_NO_MOVE) {
        fprintf(stderr, "error: %s\n", kauri_last_error());
        exit(3);
    }
    return status == KAURI_OK;
}

static int alpha_beta(search *state, const position *at, int depth, int alpha, int beta, int *best_pit);

static int score_move(search *state, const position *from, int pit, int depth, int alpha, int beta) {
    position next = play(*from, pit);
    int unused;
    /* After a pass the same player moves again. */
    if (next.north_moves == from->north_moves) return alpha_beta(state, &next, depth, alpha, beta, &unused);
    return -alpha_beta(state, &next, depth, -beta, -alpha, &unused);
}

static int search_moves(search *state, const position *at, int depth, int alpha, int beta, int *best_pit) {
    for (int pit = 0; pit < 6 && alpha < beta; pit++) {
        if (at->board.cowries[pit] == 0) continue;
        int score = score_move(state, at, pit, depth - 1, alpha, beta);
        if (score > alpha) {
            alpha = score;
            *best_pit = pit;
        }
    }
    return alpha;
}

static int alpha_beta(search *state, const position *at, int depth, int alpha, int beta, int *best_pit) {
    int lead = at->stores[0] - at->stores[1];
    kauri_value value;
    if (result(at) != 0) return result(at) * (WIN + depth);
    if (total(at->board.seeds, 12) <= state->table_seeds &&
        answered(kauri_probe_value(state->tables, &at->board, &value))) {
        int margin = lead + value.net;
        return margin > 0 || (margin == 0 && value.tiebreak) ? WIN : -WIN;
    }
    if (++state->nodes % 256 == 0 && clock() > state->deadline) state->out_of_time = true;
    if (depth == 0 || state->out_of_time) return lead;
    return search_moves(state, at, depth, alpha, beta, best_pit);
}

/* The pit to play, or -1 if there is none. */
static int choose(const kauri_tables *tables, const position *at, int most_depth, long milliseconds) {
    search state = {.tables = tables, .table_seeds = kauri_largest(tables, 12)};
    state.deadline = clock() + (clock_t)((double)milliseconds * CLOCKS_PER_SEC / 1000);
    int chosen = -1;
    if (answered(kauri_best_move(tables, &at->board, &chosen))) return chosen;
    for (int depth = 1; depth <= most_depth; depth++) {
        int pit = -1;
        int score = search_moves(&state, at, depth, -2 * WIN, 2 * WIN, &pit);
        if (state.out_of_time) break;
        chosen = pit;
        if (abs(score) >= WIN) break;
    }
    return chosen;
}

/* UGI */

static bool read_position(const char *text, position *at) {
    position read = {0};
    int length = 0;
    char side = 0;
    for (int pit = 0; pit < 12; pit++, text += length) {
        unsigned seeds, cowries;
        if (sscanf(text, "%2u:%2u%*c%n", &seeds, &cowries, &length) != 2 || length == 0) return false;
        read.board.seeds[pit] = (uint8_t)seeds;
        read.board.cowries[pit] = (uint8_t)cowries;
    }
    if (sscanf(text, "%2d-%2d %c", &read.stores[0], &read.stores[1], &side) != 3) return false;
    int seeds = total(read.board.seeds, 12) + read.stores[0] + read.stores[1];
    if (seeds != 60 || total(read.board.cowries, 12) != 12) return false;
    *at = after_any_pass(side == 'n' ? turned(&read) : read);
    return true;
}

static bool set_up(const char *line, position *at) {
    const char *fen = strstr(line, " fen ");
    const char *moves = strstr(line, " moves ");
    if (!read_position(fen ? fen + 5 : "5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s", at)) return false;
    for (const char *letter = moves ? moves + 7 : ""; *letter; letter++) {
        if (strchr(" \r\n", *letter)) continue;
        int pit = *letter - (at->north_moves ? 'A' : 'a');
        if (pit < 0 || pit > 5 || at->board.cowries[pit] == 0) return false;
        *at = play(*at, pit);
    }
    return true;
}

static long limit(const char *line, const char *name, long otherwise) {
    const char *found = strstr(line, name);
    return found ? strtol(found + strlen(name), NULL, 10) : otherwise;
}

static void go(const kauri_tables *tables, const position *at, const char *line) {
    long depth = limit(line, " depth ", 0);
    long milliseconds = limit(line, " movetime ", depth > 0 ? 1000000 : DEFAULT_MILLISECONDS);
    int pit = choose(tables, at, depth > 0 && depth < MAX_DEPTH ? (int)depth : MAX_DEPTH, milliseconds);
    if (pit < 0) {
        puts("bestmove 0000");
    } else {
        printf("bestmove %c\n", (at->north_moves ? 'A' : 'a') + pit);
    }
}

static bool begins(const char *line, const char *words) {
    return strncmp(line, words, strlen(words)) == 0;
}

static void query(const position *at, const char *line) {
    bool south_has_won = (result(at) > 0) != at->north_moves;
    if (begins(line, "query p1turn")) puts(at->north_moves ? "response false" : "response true");
    if (begins(line, "query gameover")) puts(result(at) == 0 ? "response false" : "response true");
    if (begins(line, "query result")) {
        puts(result(at) == 0 ? "response none" : south_has_won ? "response p1win" : "response p2win");
    }
}

int main(int argc, char **argv) {
    static char line[1 << 16];
    kauri_tables *tables;
    position at;
    if (argc != 2) {
        fputs("usage: engine DIRECTORY-OF-TABLES\n", stderr);
        return 2;
    }
    answered(kauri_open(argv[1], &tables));
    set_up("position startpos", &at);
    while (fgets(line, sizeof line, stdin) && !begins(line, "quit")) {
        if (begins(line, "ugi") && !begins(line, "uginewgame")) puts("id name C example\nugiok");
        if (begins(line, "isready")) puts("readyok");
        if (begins(line, "position") && !set_up(line, &at)) puts("info string error: bad position or move");
        if (begins(line, "go")) go(tables, &at, line);
        if (begins(line, "query")) query(&at, line);
        fflush(stdout);
    }
    kauri_close(tables);
    return 0;
}
