//! How likely each entry is, given those of its two parents.
//!
//! Each context lists its common symbols, likeliest first, with the width of each one's share. What they leave is
//! split evenly among all symbols, so that every symbol can be coded in every context.

use super::band::{BAND, Parents, RELATIONS};
use super::block::COLUMNS;
use super::bulk::BlockRows;
use super::coder::{Decoder, Share, TOTAL};
use super::header::Kind;

/// Distances from this one up are alike as contexts.
const FAR: u8 = 39;
/// A symbol is listed where it was seen this often, and in one of 2 to this power of all cases.
const FEWEST_LISTED: u64 = 4;
const RAREST_LISTED: u32 = 20;

/// The symbols and contexts of one file.
#[derive(Clone, Copy)]
pub struct Alphabet {
    /// Every entry is below this.
    pub symbols: usize,
    /// The entries of a parent that are told apart.
    levels: usize,
    /// The contexts that each relation to the parents has to itself. Distances gain too little from that.
    relation_stride: usize,
}

impl Alphabet {
    pub fn new(kind: Kind, symbols: usize) -> Alphabet {
        match kind {
            Kind::Values => Alphabet { symbols, levels: symbols, relation_stride: symbols * symbols },
            Kind::Distances => Alphabet { symbols, levels: usize::from(FAR) + 1, relation_stride: 0 },
        }
    }

    pub fn contexts(self) -> usize {
        (RELATIONS - 1) * self.relation_stride + self.levels * self.levels
    }

    /// The context of each entry in a row of a block.
    #[inline(always)]
    pub fn contexts_of_row(self, rows: &BlockRows, parents: Parents) -> [u32; COLUMNS] {
        let by_relation = u32::from(parents.relation) * self.relation_stride as u32;
        let around = rows[usize::from(parents.first)].iter().zip(&rows[usize::from(parents.second)]);
        let mut contexts = [0; COLUMNS];
        for (context, (&first, &second)) in contexts.iter_mut().zip(around) {
            let by_parents = u16::from(second.min(FAR)) * self.levels as u16 + u16::from(first.min(FAR));
            *context = by_relation + u32::from(by_parents);
        }
        contexts
    }

    /// The width of a symbol that is not listed, where the list takes up to `listed_end`.
    fn unlisted_width(self, listed_end: u16) -> u16 {
        ((TOTAL - u32::from(listed_end)) / self.symbols as u32) as u16
    }
}

/// A listed symbol. Its share begins where that of the one before ends.
#[derive(Clone, Copy, Default)]
struct Listed {
    end: u16,
    symbol: u8,
}

/// The likeliest symbol of a context is most often the right one, so it is kept here and not with the others.
#[derive(Clone, Copy)]
struct Context {
    first_end: u16,
    first_symbol: u8,
    others: u8,
    others_start: u32,
}

/// A model as the decoder needs it.
pub struct Model {
    pub alphabet: Alphabet,
    contexts: Vec<Context>,
    others: Vec<Listed>,
}

/// The stored form of the model for these counts of each symbol in each context.
pub fn model_bytes(alphabet: Alphabet, counts: &[u64]) -> Vec<u8> {
    let fewest = FEWEST_LISTED.max(counts.iter().sum::<u64>() >> RAREST_LISTED);
    let mut bytes = Vec::new();
    for counts in counts.chunks(alphabet.symbols) {
        let mut listed: Vec<usize> = (0..alphabet.symbols).filter(|&symbol| counts[symbol] >= fewest).collect();
        listed.sort_by_key(|&symbol| std::cmp::Reverse(counts[symbol]));
        listed.truncate(u8::MAX.into());
        // Every share has a width of at least 1. The one case more stands for those that the sample has missed.
        let free = u64::from(TOTAL) - (alphabet.symbols + listed.len()) as u64;
        let cases = counts.iter().sum::<u64>() + 1;
        bytes.push(listed.len() as u8);
        for symbol in listed {
            let width = 1 + counts[symbol] * free / cases;
            bytes.push(symbol as u8);
            bytes.extend((width as u16).to_le_bytes());
        }
    }
    bytes
}

impl Model {
    /// The model in `bytes`, unless they are malformed.
    pub fn from_bytes(alphabet: Alphabet, mut bytes: &[u8]) -> Option<Model> {
        let mut contexts = Vec::with_capacity(alphabet.contexts());
        let mut others = Vec::with_capacity(bytes.len() / 3);
        let last_end = TOTAL - alphabet.symbols as u32;
        for _ in 0..alphabet.contexts() {
            let length = *bytes.split_off_first()?;
            let (list, _) = bytes.split_off(..3 * usize::from(length))?.as_chunks();
            let others_start = others.len() as u32;
            let mut first = None;
            let mut end = 0;
            for &[symbol, low, high] in list {
                let width = u16::from_le_bytes([low, high]);
                end += u32::from(width);
                if width == 0 || end > last_end || usize::from(symbol) >= alphabet.symbols {
                    return None;
                }
                let listed = Listed { end: end as u16, symbol };
                match first {
                    None => first = Some(listed),
                    Some(_) => others.push(listed),
                }
            }
            let Listed { end: first_end, symbol: first_symbol } = first.unwrap_or_default();
            contexts.push(Context { first_end, first_symbol, others: length.saturating_sub(1), others_start });
        }
        bytes.is_empty().then_some(Model { alphabet, contexts, others })
    }

    #[inline(always)]
    fn others(&self, context: Context) -> &[Listed] {
        &self.others[context.others_start as usize..][..context.others.into()]
    }

    /// The share of each symbol in each context.
    pub fn shares(&self) -> Vec<Share> {
        let symbols = self.alphabet.symbols;
        let mut all = vec![Share::default(); self.contexts.len() * symbols];
        for (&context, shares) in self.contexts.iter().zip(all.chunks_mut(symbols)) {
            let first = Listed { end: context.first_end, symbol: context.first_symbol };
            let mut start = 0;
            for listed in std::iter::once(&first).chain(self.others(context)) {
                shares[usize::from(listed.symbol)] = Share::new(start, listed.end - start);
                start = listed.end;
            }
            let width = self.alphabet.unlisted_width(start);
            for (share, symbol) in shares.iter_mut().zip(0..).filter(|(share, _)| share.width() == 0) {
                *share = Share::new(start + symbol * width, width);
            }
        }
        all
    }

    #[inline(always)]
    pub fn symbol(&self, context: usize, decoder: &mut Decoder) -> u8 {
        self.symbol_in(self.contexts[context], decoder)
    }

    #[inline(always)]
    fn symbol_in(&self, context: Context, decoder: &mut Decoder) -> u8 {
        if decoder.is_below(context.first_end) {
            decoder.pass(Share::new(0, context.first_end));
            return context.first_symbol;
        }
        let mut start = context.first_end;
        for listed in self.others(context) {
            if decoder.is_below(listed.end) {
                decoder.pass(Share::new(start, listed.end - start));
                return listed.symbol;
            }
            start = listed.end;
        }
        let width = self.alphabet.unlisted_width(start);
        let symbol = ((decoder.point() - u64::from(start)) / u64::from(width)).min(self.alphabet.symbols as u64 - 1);
        decoder.pass(Share::new(start + symbol as u16 * width, width));
        symbol as u8
    }

    /// Decodes the first entries of a tile, as many as there are `parents`, and returns the last.
    #[inline]
    pub fn decode(&self, stream: &[u8], parents: &[Parents]) -> u8 {
        let mut decoder = Decoder::new(stream);
        // As contexts, from place 1 on. Place 0 stands for no parent.
        let mut levels = [0; 256];
        let mut symbol = 0;
        for (position, parents) in parents.iter().enumerate() {
            let Alphabet { levels: count, relation_stride, .. } = self.alphabet;
            let level = |parent: u8| usize::from(levels[usize::from(parent)]);
            // The first parent is most often the entry just decoded, so it comes in last.
            let alike =
                &self.contexts[usize::from(parents.relation) * relation_stride + level(parents.second) * count..];
            symbol = self.symbol_in(alike[level(parents.first)], &mut decoder);
            levels[position % BAND + 1] = symbol.min(FAR);
        }
        symbol
    }
}
