//! Seams that cannot be guessed, from each piece's transfer: the α at its last step from each
//! state at its first. Transfers need nothing of their neighbours, so they run in lanes.

use super::seams::Seam;
use super::{Needs, Schedule};
use crate::engine::vector::Span;
use crate::engine::vector::algebra::Direction;
use crate::engine::vector::passes::find_transfers;
use crate::engine::vector::piece::Piece;
use crate::number::Wide;

impl Schedule<'_> {
    /// For each span, its transfer: empty unless it is `wanted`, repays its cost and can be found.
    pub(super) fn transfers(
        self,
        spans: &[Span],
        needs: Needs,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Vec<Wide>> {
        let mut transfers = vec![Vec::new(); spans.len()];
        let wanted: Vec<usize> = (0..spans.len()).filter(|&index| wanted(index)).collect();
        if wanted.is_empty() || !self.prefers_transfers(needs) {
            return transfers;
        }
        let piece = |&index: &usize| Piece::part(spans[index], (index > 0).then(Vec::new), None);
        let mut pieces: Vec<Piece> = wanted.iter().map(piece).collect();
        self.sweep(&mut pieces, find_transfers);
        for (index, piece) in wanted.into_iter().zip(pieces) {
            let transfer = piece.seams.unwrap_or_default().transfer;
            if piece.fault.is_none() && transfer.len() == self.engine.chain.states().pow(2) {
                transfers[index] = transfer;
            }
        }
        transfers
    }

    /// The seam on the far side of a piece, from the values `given` on the near side, or else from
    /// the chain's start or end.
    pub(super) fn across(
        self,
        transfer: &[Wide],
        given: Option<Vec<Wide>>,
        direction: Direction,
    ) -> Seam {
        let (chain, forward) = (&self.engine.chain, direction == Direction::Forward);
        let (near, far) = if forward { (chain.states(), 1) } else { (1, chain.states()) };
        let given = given.unwrap_or_else(|| match direction {
            // The first row of a first piece's transfer is its α from the start.
            Direction::Forward => vec![Wide::ONE],
            Direction::Backward => chain.last_beta().iter().map(|&end| end.into()).collect(),
        });
        let carried = |to: usize| {
            let terms = given.iter().enumerate();
            self.paths.total(terms.map(|(from, &value)| value * transfer[from * near + to * far]))
        };
        let values: Vec<Wide> = (0..chain.states()).map(carried).collect();
        let total = self.paths.total(values.iter().copied());
        Seam { values: self.normalised(values), guessed: false, total: Some(total) }
    }
}
