//! The best path of a sequence, from those of its pieces.

use super::Schedule;
use super::cuts::SEAM_TOLERANCE;
use super::seams::agree;
use crate::engine::vector::passes::decode;
use crate::engine::vector::piece::{Lane, Piece};
use crate::engine::vector::shape::Layout;
use crate::number::Wide;

impl Schedule<'_> {
    /// Each piece was decoded from a guess at its first δ, and traced from a guess at its last
    /// state. This decodes again each piece whose neighbour shows that a guess was wrong.
    pub(crate) fn join_paths(self, pieces: &mut [Piece], path: &mut [usize]) {
        for index in 1..pieces.len() {
            // Each step rounds a score by an ulp of its distance from the best.
            let drift = pieces[index - 1].span.len as f64 * f64::EPSILON;
            let (before, after) = pieces.split_at_mut(index);
            let (Some(before), Some(seams)) = (&before[index - 1].seams, &mut after[0].seams)
            else {
                continue;
            };
            if seams
                .given_alpha
                .as_ref()
                .is_some_and(|given| !agree(given, &before.found_alpha, SEAM_TOLERANCE, drift))
            {
                seams.given_alpha = Some(self.normalised(before.found_alpha.clone()));
                self.decode_again(&mut after[0], path);
            }
        }
        if pieces.iter().any(|piece| piece.total == 0.0) {
            return;
        }
        for index in (1..pieces.len()).rev() {
            let state = pieces[index].seams.as_ref().map_or(0, |seams| seams.found_state);
            if path[pieces[index].span.start] != state
                && let Some(seams) = &mut pieces[index - 1].seams
            {
                let only = |other| if other == state { Wide::ONE } else { Wide::ZERO };
                seams.given_beta = Some((0..self.engine.chain.states()).map(only).collect());
                self.decode_again(&mut pieces[index - 1], path);
            }
        }
    }

    fn decode_again(self, piece: &mut Piece, path: &mut [usize]) {
        let own = &mut path[piece.span.start + piece.overlap()..piece.span.start + piece.span.len];
        decode(&self.job(Layout::Single), &mut [Lane::with_output(piece, own)]);
    }
}
