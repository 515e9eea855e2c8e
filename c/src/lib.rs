//! The C interface to the endgame tables. `include/kauri.h` is generated from these files.
#![expect(clippy::missing_safety_doc, reason = "the comment on `Tables` says it once, for the header")]

mod status;
mod types;

pub use status::{Status, kauri_last_error};
pub use types::{Board, Entry, Move, Value};

use kauri_rules::{Position, Side};
use kauri_tablebase::{Lookup, Tablebase};
use status::{Failure, guarded};
use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;

/// An open directory of tables. Any number of threads may probe it at once, but none while it is closed.
///
/// In every call, a pointer is valid or null, and null gives `KAURI_BAD_ARGUMENT`.
/// A result is written only with `KAURI_OK`, unless the call says otherwise.
pub struct Tables(Tablebase);

fn null(name: &str) -> Failure {
    Failure::bad_argument(format!("{name} is null"))
}

/// The arguments that every probe has.
struct Probing<'a, T> {
    tables: &'a Tablebase,
    board: kauri_rules::Board,
    result: &'a mut MaybeUninit<T>,
}

/// Checks the arguments of a probe, and runs it. Each pointer must be valid or null.
unsafe fn probing<T>(
    tables: *const Tables,
    board: *const Board,
    result: *mut T,
    probe: impl FnOnce(Probing<T>) -> Result<Status, Failure>,
) -> Status {
    guarded(|| {
        // SAFETY: the caller vouches for the pointers, and the result need not be initialised.
        let arguments = unsafe {
            Probing {
                tables: &tables.as_ref().ok_or_else(|| null("tables"))?.0,
                board: board.as_ref().ok_or_else(|| null("board"))?.checked()?,
                result: result.cast::<MaybeUninit<T>>().as_mut().ok_or_else(|| null("the place for the result"))?,
            }
        };
        probe(arguments)
    })
}

impl<T> Probing<'_, T> {
    fn answer(self, found: Option<T>) -> Result<Status, Failure> {
        let Some(found) = found else { return Ok(Status::KauriNotCovered) };
        self.result.write(found);
        Ok(Status::KauriOk)
    }

    /// The board as a position, if its mover has a move.
    fn position(&self) -> Option<Position> {
        self.board.can_move().then(|| Position::from_board(self.board, [0, 0], Side::South))
    }
}

/// Opens the directory `dir`, which must exist, and is named in UTF-8. After a failure `*tables` is null.
/// Files are read when first needed, so tables that are built later are found too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_open(dir: *const c_char, tables: *mut *mut Tables) -> Status {
    guarded(|| {
        // SAFETY: the pointer is valid or null.
        let place = unsafe { tables.cast::<MaybeUninit<*mut Tables>>().as_mut() }.ok_or_else(|| null("tables"))?;
        let place = place.write(std::ptr::null_mut());
        if dir.is_null() {
            return Err(null("dir"));
        }
        // SAFETY: it is a C string.
        let dir = unsafe { CStr::from_ptr(dir) }.to_str().map_err(|_| Failure::bad_argument("dir is not UTF-8"))?;
        *place = Box::into_raw(Box::new(Tables(Tablebase::open(dir)?)));
        Ok(Status::KauriOk)
    })
}

/// Frees what `kauri_open` gave. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_close(tables: *mut Tables) {
    guarded(|| {
        if !tables.is_null() {
            // SAFETY: `kauri_open` made it from a box, and no other call is using it.
            drop(unsafe { Box::from_raw(tables) });
        }
        Ok(Status::KauriOk)
    });
}

/// The seeds of the largest table for this many cowries, or -1 if there is none. The real game has 12.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_largest(tables: *const Tables, cowries: u8) -> c_int {
    let mut largest = None;
    guarded(|| {
        // SAFETY: the pointer is valid or null.
        largest = unsafe { tables.as_ref() }.ok_or_else(|| null("tables"))?.0.largest(cowries);
        Ok(Status::KauriOk)
    });
    largest.map_or(-1, c_int::from)
}

/// The value of a board. This is the call for a search: it reads no distances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_probe_value(tables: *const Tables, board: *const Board, value: *mut Value) -> Status {
    let probe = |call: Probing<Value>| {
        let found = call.tables.board_value(&call.board)?;
        call.answer(found.map(Value::from))
    };
    // SAFETY: each pointer is valid or null.
    unsafe { probing(tables, board, value, probe) }
}

/// The value and the distance of a board.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_probe(tables: *const Tables, board: *const Board, entry: *mut Entry) -> Status {
    let probe = |call: Probing<Entry>| {
        let found = call.tables.board_entry(&call.board)?;
        call.answer(found.map(|entry| Entry::new(entry.value, entry.distance)))
    };
    // SAFETY: each pointer is valid or null.
    unsafe { probing(tables, board, entry, probe) }
}

/// Fills `moves[0]` to `moves[5]`, one for each of the mover's pits.
/// It does so too with `KAURI_NOT_COVERED`, which says that some legal move is not covered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_probe_moves(tables: *const Tables, board: *const Board, moves: *mut Move) -> Status {
    let probe = |call: Probing<[Move; 6]>| {
        let Some(position) = call.position() else { return Ok(Status::KauriNoMove) };
        let mut moves = [Move::default(); 6];
        for (played, sowing) in position.sowings() {
            let entry =
                call.tables.probe_move(&position, &sowing)?.map(|probe| Entry::new(probe.value, probe.distance));
            moves[played.pit()] = Move { legal: true, covered: entry.is_some(), entry: entry.unwrap_or_default() };
        }
        call.result.write(moves);
        Ok(if moves.iter().all(|pit| pit.covered == pit.legal) { Status::KauriOk } else { Status::KauriNotCovered })
    };
    // SAFETY: each pointer is valid or null, and `moves` has room for six.
    unsafe { probing(tables, board, moves.cast(), probe) }
}

/// A pit, from 0 to 5, that keeps the value and the distance. Playing such moves never loses a won game.
/// It needs the distances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kauri_best_move(tables: *const Tables, board: *const Board, pit: *mut c_int) -> Status {
    let probe = |call: Probing<c_int>| {
        let Some(position) = call.position() else { return Ok(Status::KauriNoMove) };
        let best = call.tables.best_move(&position)?;
        call.answer(best.map(|best| best.pit() as c_int))
    };
    // SAFETY: each pointer is valid or null.
    unsafe { probing(tables, board, pit, probe) }
}
