//! The unit of work: a sequence, or a part of a long one.

use bytemuck::Pod;

use super::Span;
use crate::Error;
use crate::number::Wide;

/// Steps that one lane runs through, and what it finds.
///
/// The pieces of a sequence overlap by one step, whose observation belongs to the earlier. So each
/// transition and each observation is in exactly one piece.
#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) span: Span,
    /// Σ α·end at the last step, where `end` is 1 unless the sequence ends there.
    pub(crate) total: Wide,
    /// Why some observation could not be used.
    pub(crate) fault: Option<Fault>,
    /// Whether the exponents or scores of the likely paths grew too large to be added exactly.
    pub(crate) blurred: bool,
    /// Whether its total is known, and nothing else is wanted of it.
    pub(crate) is_done: bool,
    /// Absent for a whole sequence.
    pub(crate) seams: Option<Box<Seams>>,
}

#[derive(Debug)]
pub(crate) enum Fault {
    /// The source refused an observation, and can say which.
    Invalid,

    Other(Error),
}

/// How a piece joins its neighbours. Every vector has a value for each state, up to a factor.
#[derive(Debug, Default)]
pub(crate) struct Seams {
    /// α at the first step, unless the sequence starts there. Its total is 1.
    pub(crate) given_alpha: Option<Vec<Wide>>,
    /// β at the last step, unless the sequence ends there. It is empty where only α is wanted.
    pub(crate) given_beta: Option<Vec<Wide>>,
    /// α at the last step, as the piece finds it.
    pub(crate) found_alpha: Vec<Wide>,
    /// β at the first step, as the piece finds it.
    pub(crate) found_beta: Vec<Wide>,
    /// The state at the first step, as the piece's best path has it.
    pub(crate) found_state: usize,
    /// Where it is asked for: α at the last step from each state at the first, row by row. A
    /// sequence's first piece has its α from the start as the first row. Rows that outliers would
    /// blur are left out.
    pub(crate) transfer: Vec<Wide>,
}

impl Piece {
    pub(crate) fn whole(span: Span) -> Self {
        Self { span, total: Wide::ZERO, fault: None, blurred: false, is_done: false, seams: None }
    }

    pub(crate) fn part(
        span: Span,
        given_alpha: Option<Vec<Wide>>,
        given_beta: Option<Vec<Wide>>,
    ) -> Self {
        Self {
            seams: Some(Box::new(Seams { given_alpha, given_beta, ..Seams::default() })),
            ..Self::whole(span)
        }
    }

    #[inline]
    pub(crate) fn given_alpha(&self) -> Option<&[Wide]> {
        self.seams.as_ref()?.given_alpha.as_deref()
    }

    #[inline]
    pub(crate) fn given_beta(&self) -> Option<&[Wide]> {
        self.seams.as_ref()?.given_beta.as_deref()
    }

    /// 1 if the first step belongs to the piece before, and otherwise 0.
    #[inline]
    pub(crate) fn overlap(&self) -> usize {
        self.given_alpha().is_some().into()
    }
}

/// A piece in a job, with the place for its part of the output.
pub(crate) struct Lane<'a> {
    /// The piece's length, here so that sorting follows no pointer.
    pub(crate) len: usize,
    pub(crate) piece: &'a mut Piece,
    /// As bytes, so that the passes are compiled once for every type of output.
    out: &'a mut [u8],
}

impl<'a> Lane<'a> {
    pub(crate) fn new(piece: &'a mut Piece) -> Self {
        Self::with_output::<u8>(piece, &mut [])
    }

    pub(crate) fn with_output<X: Pod>(piece: &'a mut Piece, out: &'a mut [X]) -> Self {
        Self { len: piece.span.len, piece, out: bytemuck::cast_slice_mut(out) }
    }

    /// The output, which must be of the type that it was given as.
    #[inline]
    pub(crate) fn out<X: Pod>(&mut self) -> &mut [X] {
        bytemuck::cast_slice_mut(self.out)
    }
}
