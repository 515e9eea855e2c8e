/* The endgame tables of Kauri. Generated from c/src by its tests. */

#ifndef KAURI_H
#define KAURI_H

#include <stdbool.h>
#include <stdint.h>

/**
 * How a call ended. After any but the first three, `kauri_last_error` says more.
 */
typedef enum kauri_status {
  /**
   * The results are written.
   */
  KAURI_OK = 0,
  /**
   * A table that the answer needs is not there.
   */
  KAURI_NOT_COVERED = 1,
  /**
   * The mover has no cowrie, and so passes or has lost the tie-break.
   */
  KAURI_NO_MOVE = 2,
  /**
   * A null pointer, a path that is not UTF-8, or a board that no game has.
   */
  KAURI_BAD_ARGUMENT = 3,
  /**
   * A directory or file cannot be read.
   */
  KAURI_IO_ERROR = 4,
  /**
   * A file is damaged, or is not the table of its name.
   */
  KAURI_DAMAGED = 5,
  /**
   * A file has a later format.
   */
  KAURI_NEWER_FORMAT = 6,
  /**
   * There is too little memory or address space for a table.
   */
  KAURI_OUT_OF_MEMORY = 7,
  /**
   * A fault in the library. Please report it.
   */
  KAURI_INTERNAL_ERROR = 8,
} kauri_status;

/**
 * An open directory of tables. Any number of threads may probe it at once, but none while it is closed.
 *
 * In every call, a pointer is valid or null, and null gives `KAURI_BAD_ARGUMENT`.
 * A result is written only with `KAURI_OK`, unless the call says otherwise.
 */
typedef struct kauri_tables kauri_tables;

/**
 * The twelve pits, the mover's six first, in the order of sowing.
 * There are at most 60 seeds, and 1 to 12 cowries. The mover may have to pass.
 */
typedef struct kauri_board {
  /**
   * The seeds in each pit.
   */
  uint8_t seeds[12];
  /**
   * The cowries in each pit.
   */
  uint8_t cowries[12];
} kauri_board;

/**
 * The result of best play to the last seed. The mover wins if their lead in the stores
 * plus `net` is above 0, or is 0 and `tiebreak` is true.
 */
typedef struct kauri_value {
  /**
   * The seeds that the mover will still gain, less those that the opponent will.
   */
  int8_t net;
  /**
   * Whether the mover wins the play with cowries alone that follows.
   */
  bool tiebreak;
} kauri_value;

/**
 * All that the tables say of a board or a move.
 */
typedef struct kauri_entry {
  /**
   * For the mover. That of a move includes its own captures.
   */
  struct kauri_value value;
  /**
   * The plies to the next capture, or with no seeds to the end; -1 if the tables have no distances.
   */
  int16_t distance;
} kauri_entry;

/**
 * One of the mover's pits.
 */
typedef struct kauri_move {
  /**
   * Whether it holds a cowrie.
   */
  bool legal;
  /**
   * Whether it is legal and leads into a table. If not, `entry` means nothing.
   */
  bool covered;
  /**
   * What the tables say of playing it.
   */
  struct kauri_entry entry;
} kauri_move;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Opens the directory `dir`, which must exist, and is named in UTF-8. After a failure `*tables` is null.
 * Files are read when first needed, so tables that are built later are found too.
 */
enum kauri_status kauri_open(const char *dir,
                             struct kauri_tables **tables);

/**
 * Frees what `kauri_open` gave. Null is allowed.
 */
void kauri_close(struct kauri_tables *tables);

/**
 * The seeds of the largest table for this many cowries, or -1 if there is none. The real game has 12.
 */
int kauri_largest(const struct kauri_tables *tables,
                  uint8_t cowries);

/**
 * The value of a board. This is the call for a search: it reads no distances.
 */
enum kauri_status kauri_probe_value(const struct kauri_tables *tables,
                                    const struct kauri_board *board,
                                    struct kauri_value *value);

/**
 * The value and the distance of a board.
 */
enum kauri_status kauri_probe(const struct kauri_tables *tables,
                              const struct kauri_board *board,
                              struct kauri_entry *entry);

/**
 * Fills `moves[0]` to `moves[5]`, one for each of the mover's pits.
 * It does so too with `KAURI_NOT_COVERED`, which says that some legal move is not covered.
 */
enum kauri_status kauri_probe_moves(const struct kauri_tables *tables,
                                    const struct kauri_board *board,
                                    struct kauri_move *moves);

/**
 * A pit, from 0 to 5, that keeps the value and the distance. Playing such moves never loses a won game.
 * It needs the distances.
 */
enum kauri_status kauri_best_move(const struct kauri_tables *tables,
                                  const struct kauri_board *board,
                                  int *pit);

/**
 * The text of this thread's last failure, in UTF-8, or "" if it has had none.
 * It is valid until the thread's next failure or its end.
 */
const char *kauri_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KAURI_H */
