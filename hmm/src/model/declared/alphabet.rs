//! Reading and printing symbols as text.

use crate::emission::Label;
use crate::error::{Result, error};
use crate::text::listed;

/// The symbols of an [`hmm!`](crate::hmm) model, with their text.
///
/// Symbols spelt with characters or bytes stand side by side, as in `ACGT`. Those spelt with
/// strings, and those known only by name, are words separated by white space.
pub trait Alphabet: Label {
    #[doc(hidden)]
    const SPELLINGS: Spellings;

    /// Reads text as a sequence of symbols.
    ///
    /// # Errors
    ///
    /// Anything that spells no symbol, a line break among characters included. The error's
    /// [`step`](crate::Error::step) is its position in characters, bytes or words, from 0.
    fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Self>> {
        Self::SPELLINGS.read(text.as_ref(), |symbol| symbol.map(Self::from_index))
    }

    /// Reads text in which the spellings declared for `_` are missing observations.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse).
    fn parse_with_missing(text: impl AsRef<[u8]>) -> Result<Vec<Option<Self>>> {
        Self::SPELLINGS.read(text.as_ref(), |symbol| Some(symbol.map(Self::from_index)))
    }

    /// Spells a sequence with each symbol's first spelling, as `parse` reads it.
    fn bytes(symbols: &[Self]) -> Vec<u8> {
        let Spellings { unit, symbols: spellings, .. } = Self::SPELLINGS;
        let texts: Vec<_> = symbols.iter().map(|symbol| spellings[symbol.index()][0]).collect();
        if unit == Unit::Word { texts.join(&b' ') } else { texts.concat() }
    }

    /// As [`bytes`](Self::bytes), for printing. A byte outside ASCII is shown as `\xff`.
    fn text(symbols: &[Self]) -> String {
        Self::SPELLINGS.show(&Self::bytes(symbols))
    }
}

/// How text is cut into symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Char,
    Byte,
    Word,
}

#[derive(Clone, Copy, Debug)]
pub struct Spellings {
    pub unit: Unit,
    /// Each symbol's spellings.
    pub symbols: &'static [&'static [&'static [u8]]],
    pub missing: &'static [&'static [u8]],
}

impl Spellings {
    /// Each spelling with its symbol, or with `None` if it marks a missing observation.
    fn table(&self) -> impl Iterator<Item = (&'static [u8], Option<usize>)> {
        let symbols = self.symbols.iter().enumerate().map(|(symbol, texts)| (*texts, Some(symbol)));
        let all = symbols.chain([(self.missing, None)]);
        all.flat_map(|(texts, symbol)| texts.iter().map(move |text| (*text, symbol)))
    }

    fn read<T: Copy>(
        &self,
        text: &[u8],
        accept: impl Fn(Option<usize>) -> Option<T>,
    ) -> Result<Vec<T>> {
        // Genomes are long, so a spelling of one byte is found without a search.
        let (mut short, mut long) = ([None; 256], std::collections::HashMap::new());
        for (spelling, symbol) in self.table() {
            match spelling {
                [byte] => short[usize::from(*byte)] = accept(symbol),
                _ => long.extend(accept(symbol).map(|symbol| (spelling, symbol))),
            }
        }
        let find = |(step, piece): (usize, &[u8])| {
            let found = match piece {
                [byte] => short[usize::from(*byte)],
                _ => long.get(piece).copied(),
            };
            found.ok_or_else(|| self.foreign(piece).at_step(step))
        };
        let continues = |first: &u8, next: &u8| !first.is_ascii() && next & 0xC0 == 0x80;
        match self.unit {
            Unit::Byte => text.chunks(1).enumerate().map(find).collect(),
            Unit::Char => text.chunk_by(continues).enumerate().map(find).collect(),
            Unit::Word => {
                let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
                words.enumerate().map(find).collect()
            }
        }
    }

    fn show(&self, text: &[u8]) -> String {
        match str::from_utf8(text) {
            Ok(valid) if self.unit != Unit::Byte || valid.is_ascii() => valid.to_owned(),
            _ => text.escape_ascii().to_string(),
        }
    }

    #[cold]
    fn foreign(&self, piece: &[u8]) -> crate::Error {
        let quoted = |text: &[u8]| match str::from_utf8(text) {
            Ok(valid) => format!("{valid:?}"),
            Err(_) => format!("\"{}\"", text.escape_ascii()),
        };
        let found = quoted(piece);
        if self.missing.contains(&piece) {
            return error!(
                Observation,
                "{found} marks a missing observation; use `parse_with_missing`"
            );
        }
        if piece.iter().all(u8::is_ascii_whitespace) && !piece.is_empty() {
            return error!(
                Observation,
                "{found} is not a symbol; remove white space before parsing"
            );
        }
        let known = listed(self.symbols.iter().map(|texts| quoted(texts[0])));
        error!(Observation, "{found} is not a symbol; expected one of {known}")
    }
}

/// The `FromStr` of states.
pub fn state_named<S: Label>(text: &str) -> Result<S> {
    S::NAMES.iter().position(|name| *name == text).map(S::from_index).ok_or_else(|| {
        let known = listed(S::NAMES.iter().map(|name| format!("{name:?}")));
        error!(Format, "{text:?} is not a state; expected one of {known}")
    })
}

/// The `FromStr` of symbols: a spelling, or else a name.
pub fn symbol_named<A: Alphabet>(text: &str) -> Result<A> {
    let spelt = A::SPELLINGS.table().find(|(spelling, _)| *spelling == text.as_bytes());
    let named = || A::NAMES.iter().position(|name| *name == text);
    let symbol = spelt.map_or_else(named, |(_, symbol)| symbol);
    symbol.map(A::from_index).ok_or_else(|| A::SPELLINGS.foreign(text.as_bytes()))
}
