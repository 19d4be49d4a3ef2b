//! α and β at the steps where a sequence is cut.
//!
//! Most chains forget where they started, so a short run from anywhere arrives at the right α, up
//! to a factor. Such a guess is accepted where two different starts agree, and the plan checks it
//! afterwards against the neighbouring piece. The other seams are computed from their neighbours.

use super::{Needs, Schedule};
use crate::engine::vector::Span;
use crate::engine::vector::algebra::Direction;
use crate::engine::vector::passes::{find_betas, score};
use crate::engine::vector::piece::Piece;
use crate::engine::vector::shape::{Layout, Paths};
use crate::number::Wide;
use crate::threads;

/// Two runs have forgotten their starts once they differ by less than this, for each kind of path.
/// Best scores are logarithms, which round more coarsely.
const GUESS_TOLERANCE: [f64; 2] = [4e-14, 4e-13];

/// Among more seams than this, some pair of runs would agree by chance before it had forgotten, and
/// one wrong guess undoes them all. So their runs start twice as long.
const MANY_SEAMS: usize = 4096;

#[derive(Default)]
pub(super) struct Seam {
    /// A value for each state. Their total is 1 or 0.
    pub(super) values: Vec<Wide>,
    pub(super) guessed: bool,
    /// The total of the piece that leads to it, where its transfer gave that.
    pub(super) total: Option<Wide>,
}

/// Whether two vectors are in proportion, state by state, however small the value.
///
/// The recursions never widen such relative differences, so this bounds the error of all that
/// follows from taking one for the other. `drift` is a further tolerance, for each bit that a state
/// lies behind the best.
pub(super) fn agree(left: &[Wide], right: &[Wide], tolerance: f64, drift: f64) -> bool {
    let [left_top, right_top] =
        [left, right].map(|values| Paths::Best.total(values.iter().copied()));
    left.iter().zip(right).all(|(&left, &right)| {
        if left == 0.0 || right == 0.0 {
            return left == right;
        }
        let (left, right) = (left / left_top, right / right_top);
        // A best score is a logarithm, whose rounding grows with its size.
        let behind = -left.parts().1.min(0.0);
        ((left / right).to_f64() - 1.0).abs()
            <= tolerance * (1.0 + behind / 64.0).min(1e4) + (drift * behind).min(0.01)
    })
}

/// The steps that a run takes on its way to `step`.
fn warm_up_span(sequence: usize, step: usize, direction: Direction, warm_up: usize) -> Span {
    Span {
        sequence,
        start: if direction == Direction::Forward { step - warm_up } else { step },
        len: warm_up + 1,
    }
}

impl Schedule<'_> {
    /// α at each seam between `spans`, and β too for tables. Where transfers alone find a total,
    /// there is one more α, at the end.
    pub(super) fn seams(
        self,
        spans: &[Span],
        needs: Needs,
        warm_up: Option<usize>,
    ) -> (Vec<Seam>, Vec<Seam>) {
        let wants_beta = needs == Needs::Tables;
        let work =
            (spans.len() * warm_up.unwrap_or(spans[0].len)) as f64 * self.step_cost(Layout::Single);
        let guess = |direction| self.guess_seams(spans, direction, warm_up);
        let mut alphas = guess(Direction::Forward);
        let mut betas = if wants_beta { guess(Direction::Backward) } else { Vec::new() };
        if !wants_beta && warm_up.is_none() {
            alphas.push(None);
        }
        let unknown =
            |seams: &[Option<Seam>], seam: usize| seams.get(seam).is_some_and(Option::is_none);
        let transfers = self.transfers(spans, needs, |piece| {
            unknown(&alphas, piece) || unknown(&betas, piece.wrapping_sub(1))
        });
        threads::join(
            wants_beta && work > 2e5 && transfers.iter().any(Vec::is_empty),
            || self.complete(spans, Direction::Forward, &transfers, &mut alphas),
            || self.complete(spans, Direction::Backward, &transfers, &mut betas),
        );
        (alphas.into_iter().flatten().collect(), betas.into_iter().flatten().collect())
    }

    /// Guesses what seams it can, with ever longer warm-ups.
    fn guess_seams(
        self,
        spans: &[Span],
        direction: Direction,
        warm_up: Option<usize>,
    ) -> Vec<Option<Seam>> {
        let mut seams: Vec<Option<Seam>> = spans[1..].iter().map(|_| None).collect();
        if let (Some(warm_up), Paths::Best) = (warm_up, self.paths) {
            // A wrong guess costs a best path only one piece, so one longer run is enough.
            let (warm_up, ones) =
                ((3 * warm_up).min(spans[0].len - 3), vec![Wide::ONE; self.engine.chain.states()]);
            let runs = spans[1..].iter().map(|span| {
                (warm_up_span(span.sequence, span.start, direction, warm_up), Some(ones.clone()))
            });
            return self
                .carry(runs, direction)
                .into_iter()
                .map(|values| Some(Seam { values, guessed: true, total: None }))
                .collect();
        }
        let first =
            warm_up.map(|warm_up| if seams.len() > MANY_SEAMS { 2 * warm_up } else { warm_up });
        let ladder = std::iter::successors(first, |warm_up| Some(2 * warm_up));
        for warm_up in ladder.take_while(|warm_up| warm_up + 2 < spans[0].len) {
            let open: Vec<usize> = (0..seams.len()).filter(|&seam| seams[seam].is_none()).collect();
            let steps: Vec<usize> = open.iter().map(|&seam| spans[seam + 1].start).collect();
            for (seam, values) in
                open.into_iter().zip(self.guesses(spans[0].sequence, &steps, direction, warm_up))
            {
                seams[seam] = values.map(|values| Seam { values, guessed: true, total: None });
            }
        }
        seams
    }

    /// α or β at each of `steps`, where runs of `warm_up` steps from two starts agree on it.
    pub(super) fn guesses(
        self,
        sequence: usize,
        steps: &[usize],
        direction: Direction,
        warm_up: usize,
    ) -> Vec<Option<Vec<Wide>>> {
        let states = self.engine.chain.states();
        // Golden-ratio exponents differ between any two states, whatever the chain's symmetries.
        let skewed = |state: usize| {
            Wide::from((8.0 * (state as f64 * 0.618_033_988_749_895).fract()).exp2())
        };
        let starts = [vec![Wide::ONE; states], (0..states).map(skewed).collect()];
        let runs = steps.iter().flat_map(|&step| {
            starts.iter().map(move |values| {
                (warm_up_span(sequence, step, direction, warm_up), Some(values.clone()))
            })
        });
        let (found, tolerance) =
            (self.carry(runs, direction), GUESS_TOLERANCE[self.paths as usize]);
        found
            .as_chunks::<2>()
            .0
            .iter()
            .map(|[one, other]| agree(one, other, tolerance, 0.0).then(|| one.clone()))
            .collect()
    }

    /// Carries α to the end of each span, or β to its start: from the values given, or else from
    /// the chain's start or end. Each result has a total of 1 or 0.
    fn carry(
        self,
        runs: impl Iterator<Item = (Span, Option<Vec<Wide>>)>,
        direction: Direction,
    ) -> Vec<Vec<Wide>> {
        let forward = direction == Direction::Forward;
        let piece = |(span, given)| {
            if forward {
                Piece::part(span, given, Some(Vec::new()))
            } else {
                Piece::part(span, None, given)
            }
        };
        let mut pieces: Vec<Piece> = runs.map(piece).collect();
        self.sweep(&mut pieces, if forward { score } else { find_betas });
        let found = |piece: Piece| {
            let seams = piece.seams.unwrap_or_default();
            self.normalised(if forward { seams.found_alpha } else { seams.found_beta })
        };
        pieces.into_iter().map(found).collect()
    }

    pub(super) fn normalised(self, mut values: Vec<Wide>) -> Vec<Wide> {
        let total = self.paths.total(values.iter().copied());
        if total > 0.0 {
            values.iter_mut().for_each(|value| *value /= total);
        }
        values
    }

    /// Computes each seam that was not guessed from the one before it, in the given direction.
    fn complete(
        self,
        spans: &[Span],
        direction: Direction,
        transfers: &[Vec<Wide>],
        seams: &mut [Option<Seam>],
    ) {
        let (forward, count) = (direction == Direction::Forward, seams.len());
        for seam in (0..count).map(|index| if forward { index } else { count - 1 - index }) {
            if seams[seam].is_some() {
                continue;
            }
            let (piece, previous) =
                if forward { (seam, seam.wrapping_sub(1)) } else { (seam + 1, seam + 1) };
            let given = seams
                .get(previous)
                .and_then(Option::as_ref)
                .map(|previous| previous.values.clone());
            seams[seam] = Some(if transfers[piece].is_empty() {
                let values =
                    self.carry([(spans[piece], given)].into_iter(), direction).swap_remove(0);
                Seam { values, guessed: false, total: None }
            } else {
                self.across(&transfers[piece], given, direction)
            });
        }
    }
}
