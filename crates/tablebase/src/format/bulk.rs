//! Decoding all tiles of a block side by side, which is some five times as fast as one after the other.
//!
//! A search of a context's list mostly waits for mispredicted branches. Here a division guesses the symbol, and the
//! steps of different tiles overlap. The guess is then checked exactly, and only a wrong one leads to the search.

use super::band::Parents;
use super::block::{Block, COLUMNS};
use super::coder::{Decoder, Share, TOTAL};
use super::model::Model;

/// The equal parts of `0..TOTAL` that each have a guess.
const PARTS: usize = 256;
const PART_WIDTH: usize = TOTAL as usize / PARTS;

/// The entries of a block's stored rows, from place 1 on. Place 0 stands for no parent, and holds zeros.
pub type BlockRows = [[u8; COLUMNS]; 256];

/// Copies as many columns as both have. Mostly that is those of a full block, whose known number makes it quick.
#[inline(always)]
pub fn copy_columns(from: &[u8], to: &mut [u8]) {
    match from.len().min(to.len()) {
        COLUMNS => to[..COLUMNS].copy_from_slice(&from[..COLUMNS]),
        fewer => to[..fewer].copy_from_slice(&from[..fewer]),
    }
}

/// What the guesses take, besides the model.
pub struct Guesses {
    /// For each context, the symbol in the middle of each part.
    symbols: Vec<[u8; PARTS]>,
    shares: Vec<Share>,
}

impl Guesses {
    pub fn new(model: &Model) -> Guesses {
        let shares = model.shares();
        let of_context = |shares: &[Share]| {
            let mut symbols = [0; PARTS];
            let first_part_from = |point: usize| (point + PART_WIDTH / 2 - 1) / PART_WIDTH;
            for (symbol, share) in shares.iter().enumerate() {
                let start = share.start() as usize;
                symbols[first_part_from(start)..first_part_from(start + share.width() as usize)].fill(symbol as u8);
            }
            symbols
        };
        Guesses { symbols: shares.chunks(model.alphabet.symbols).map(of_context).collect(), shares }
    }

    /// Gives what [`Model::decode`] does for each tile of a block.
    #[inline(always)]
    fn decode(&self, model: &Model, block: &Block, parents: &[Parents], rows: &mut BlockRows) {
        let mut decoders: Vec<Decoder> = block.tiles().map(Decoder::new).collect();
        let alphabet = model.alphabet;
        for (position, &parents) in parents.iter().enumerate() {
            let contexts = alphabet.contexts_of_row(rows, parents);
            let mut guessed = [0; COLUMNS];
            for ((guess, decoder), &context) in guessed.iter_mut().zip(&decoders).zip(&contexts) {
                *guess = self.symbols[context as usize][usize::from(decoder.rough_point())];
            }
            for ((symbol, decoder), &context) in guessed.iter_mut().zip(&mut decoders).zip(&contexts) {
                let share = self.shares[context as usize * alphabet.symbols + usize::from(*symbol)];
                if !decoder.pass_if_next(share) {
                    *symbol = search(model, context as usize, decoder);
                }
            }
            rows[position + 1] = guessed;
        }
    }
}

/// [`Guesses::decode`], with the vectors that the processor has.
#[multiversion::multiversion(targets("x86_64+avx2+bmi2"))]
pub fn decode(guesses: &Guesses, model: &Model, block: &Block, parents: &[Parents], rows: &mut BlockRows) {
    guesses.decode(model, block, parents, rows);
}

#[cold]
#[inline(never)]
fn search(model: &Model, context: usize, decoder: &mut Decoder) -> u8 {
    model.symbol(context, decoder)
}
