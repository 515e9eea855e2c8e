/* For tests/c.rs. Reads boards as 24 numbers, seeds first, and prints what every call says of each as JSON.
 * Several threads ask at once, and must agree. It is also compiled as C++. */

#include <kauri.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 3, LINE = 1024 };

typedef struct {
    const kauri_tables *tables;
    kauri_board board;
    char line[LINE];
} question;

static int print_entry(char *out, kauri_entry entry) {
    const char *tiebreak = entry.value.tiebreak ? "win" : "loss";
    return sprintf(out, "[%d,\"%s\",%d]", entry.value.net, tiebreak, entry.distance);
}

static void *answer(void *argument) {
    question *asked = (question *)argument;
    char *out = asked->line;
    kauri_value value;
    kauri_entry entry;
    kauri_move moves[6];
    int pit = -1;

    kauri_status status = kauri_probe_value(asked->tables, &asked->board, &value);
    out += sprintf(out, "{\"status\":%d,\"has_error\":%d", (int)status, *kauri_last_error() != 0);
    if (status == KAURI_OK) out += sprintf(out, ",\"net\":%d", value.net);
    if (kauri_probe(asked->tables, &asked->board, &entry) == KAURI_OK) {
        out += sprintf(out, ",\"entry\":");
        out += print_entry(out, entry);
    }
    status = kauri_probe_moves(asked->tables, &asked->board, moves);
    for (int at = 0; at < 6 && (status == KAURI_OK || status == KAURI_NOT_COVERED); at++) {
        if (!moves[at].legal) continue;
        out += sprintf(out, ",\"%c\":", 'a' + at);
        out += moves[at].covered ? print_entry(out, moves[at].entry) : sprintf(out, "\"not covered\"");
    }
    status = kauri_best_move(asked->tables, &asked->board, &pit);
    sprintf(out, ",\"best_status\":%d,\"best\":%d}", (int)status, pit);
    return NULL;
}

static bool read_board(kauri_board *board) {
    for (int at = 0; at < 24; at++) {
        unsigned count;
        if (scanf("%u", &count) != 1) return false;
        (at < 12 ? board->seeds : board->cowries)[at % 12] = (uint8_t)count;
    }
    return true;
}

static bool refuses_null(const kauri_tables *tables) {
    kauri_board board = {{0}, {1}};
    kauri_value value;
    kauri_tables *none;
    kauri_close(NULL);
    return kauri_open(NULL, &none) == KAURI_BAD_ARGUMENT && none == NULL && kauri_largest(NULL, 12) == -1 &&
           kauri_open(".", NULL) == KAURI_BAD_ARGUMENT &&
           kauri_probe_value(NULL, &board, &value) == KAURI_BAD_ARGUMENT &&
           kauri_probe_value(tables, NULL, &value) == KAURI_BAD_ARGUMENT &&
           kauri_probe_value(tables, &board, NULL) == KAURI_BAD_ARGUMENT;
}

int main(int argc, char **argv) {
    kauri_tables *tables;
    kauri_board board;
    if (argc != 2 || kauri_open(argv[1], &tables) != KAURI_OK) {
        fprintf(stderr, "%s\n", kauri_last_error());
        return 3;
    }
    if (!refuses_null(tables)) abort();
    printf("%d\n", kauri_largest(tables, 12));
    while (read_board(&board)) {
        question asked[THREADS];
        pthread_t threads[THREADS];
        for (int at = 0; at < THREADS; at++) {
            asked[at].tables = tables;
            asked[at].board = board;
            if (pthread_create(&threads[at], NULL, answer, &asked[at]) != 0) abort();
        }
        for (int at = 0; at < THREADS; at++) {
            pthread_join(threads[at], NULL);
            if (strcmp(asked[at].line, asked[0].line) != 0) abort();
        }
        puts(asked[0].line);
    }
    kauri_close(tables);
    return 0;
}
