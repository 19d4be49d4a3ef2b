//! Sequences into pieces: to fill lanes and threads, and to bound memory.

use std::cmp::Reverse;

use super::Schedule;
use super::seams::{Seam, agree};
use crate::engine::vector::algebra::Direction;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::passes::TABLE_BYTES;
use crate::engine::vector::piece::Piece;
use crate::engine::vector::shape::{Layout, Paths};
use crate::engine::vector::{Kernel, Span};
use crate::number::Wide;
use crate::threads;

/// No piece need be shorter than this to save memory.
const SHORT_PIECE: usize = 256;

/// The nanoseconds of work in a sequence below which looking for cuts would cost more than it saves.
const WORTH_CUTTING: f64 = 12_000.0;

/// A seam holds where what one piece was given and its neighbour found differ by less than this.
pub(super) const SEAM_TOLERANCE: f64 = 1e-11;

/// What a call needs of each piece.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    /// Its total, from one sweep that keeps no table.
    Total,
    /// Tables, and β as well as α at its seams.
    Tables,
}

/// The pieces of a batch, in order of sequence and then of step.
pub(crate) struct Plan {
    pub(crate) pieces: Vec<Piece>,
    /// For each sequence that is cut, its first piece and whether α and β were guessed at each seam.
    guessed: Vec<(usize, Vec<[bool; 2]>)>,
}

impl Plan {
    /// The pieces of each sequence.
    pub(crate) fn sequences(&mut self) -> impl Iterator<Item = &mut [Piece]> {
        self.pieces.chunk_by_mut(|piece, next| piece.span.sequence == next.span.sequence)
    }

    /// The sequences in which a guess proved wrong. Nothing matters past an impossible piece.
    fn misjudged(&self, checks_beta: bool) -> Vec<usize> {
        let holds = |(first, guessed): &(usize, Vec<[bool; 2]>)| {
            let pieces = &self.pieces[*first..=first + guessed.len()];
            let checks_beta = checks_beta && pieces.iter().all(|piece| piece.total > 0.0);
            let mut seams =
                pieces.windows(2).zip(guessed).take_while(|(pair, _)| pair[0].total > 0.0);
            seams.all(|(pair, &[alpha, beta])| {
                let (Some(before), Some(after)) = (&pair[0].seams, &pair[1].seams) else {
                    return true;
                };
                let same = |given: Option<&[Wide]>, found: &[Wide]| {
                    given.is_none_or(|given| agree(given, found, SEAM_TOLERANCE, 0.0))
                };
                (!alpha || same(pair[1].given_alpha(), &before.found_alpha))
                    && (!(beta && checks_beta) || same(pair[0].given_beta(), &after.found_beta))
            })
        };
        self.guessed
            .iter()
            .filter(|cut| !holds(cut))
            .map(|(first, _)| self.pieces[*first].span.sequence)
            .collect()
    }
}

impl Schedule<'_> {
    /// Plans the sequences of the lengths given and calls `run`; again, without guessing, for any
    /// sequence in which a guess proves wrong.
    pub(crate) fn solve<R>(
        self,
        spans: impl Iterator<Item = Span> + Clone,
        needs: Needs,
        mut run: impl FnMut(&mut [Piece]) -> R,
    ) -> (Plan, R) {
        let mut doubted = Vec::new();
        loop {
            let mut plan = self.plan(spans.clone(), needs, &doubted);
            let result = run(&mut plan.pieces);
            // Best paths are mended afterwards, one piece at a time.
            let misjudged = if self.paths == Paths::All {
                plan.misjudged(needs == Needs::Tables)
            } else {
                Vec::new()
            };
            if misjudged.is_empty() {
                return (plan, result);
            }
            doubted.extend(misjudged);
        }
    }

    fn plan(
        self,
        spans: impl Iterator<Item = Span> + Clone,
        needs: Needs,
        doubted: &[usize],
    ) -> Plan {
        let step_bytes = {
            let (shape, kernel) =
                (self.engine.shape(Layout::Lanes, self.paths), self.data.kernel());
            let weights = match kernel {
                Some(Kernel::Symbols(_)) => 0,
                _ if self.paths == Paths::Best => 0,
                _ => shape.width() + kernel.map_or(0, |kernel| kernel.features() + kernel.notes()),
            };
            (shape.width() + weights + 1) * size_of::<Pack>()
        };
        let [best, good, most] = match needs {
            Needs::Total => [usize::MAX; 3],
            Needs::Tables => TABLE_BYTES.map(|bytes| (bytes / step_bytes).max(SHORT_PIECE)),
        };
        let loose = self.loose(spans.clone(), good.max(2048).min(most));
        if loose.is_empty() {
            return Plan { pieces: spans.map(Piece::whole).collect(), guessed: Vec::new() };
        }
        let steps: usize = loose.iter().map(|span| span.len).sum();
        let warm_up = self.probe(loose[0], steps, needs);

        // Enough pieces for the lanes of several threads, unless their seams would cost much.
        let good_piece = match warm_up {
            Some(warm_up) => (24 * warm_up).max(self.shortest_cut()),
            None => {
                // All the transfers are held at once.
                let transfer_bytes = self.engine.chain.states().pow(2) * size_of::<Wide>();
                let least = if needs == Needs::Total { 4096 } else { 1024 };
                (steps.saturating_mul(transfer_bytes) / TABLE_BYTES[1]).max(least)
            }
        };
        let jobs = (steps / (LANES * good_piece)).clamp(1, 32.max(steps / LANES / best));
        let jobs = jobs.max(steps.div_ceil(most.saturating_mul(LANES)));
        let jobs = if jobs > 1 { jobs.next_multiple_of(2) } else { jobs };
        let piece_len = steps.div_ceil(jobs * LANES).max(2 * warm_up.unwrap_or(16));
        let guessing = |span: &Span| warm_up.filter(|_| !doubted.contains(&span.sequence));
        let by_transfers = self.prefers_transfers(needs);
        let worth_cutting = |span: &Span| guessing(span).is_some() || by_transfers;
        let counts =
            |span: Span| ((span.len + piece_len / 2) / piece_len).max(span.len.div_ceil(most));
        let mut cut: Vec<Span> =
            loose.into_iter().filter(worth_cutting).filter(|&span| counts(span) > 1).collect();
        crate::order::sort_by_key(&mut cut, |span| span.sequence);

        let parts = |span: Span| self.parts(span, counts(span), needs, guessing(&span));
        let mut parts =
            threads::map(steps as f64 * self.step_cost(Layout::Lanes) > 4e6, cut, parts)
                .into_iter()
                .peekable();
        let mut plan =
            Plan { pieces: Vec::with_capacity(spans.size_hint().0), guessed: Vec::new() };
        for span in spans {
            match parts.next_if(|(pieces, _)| pieces[0].span.sequence == span.sequence) {
                Some((pieces, guessed)) => {
                    plan.guessed.push((plan.pieces.len(), guessed));
                    plan.pieces.extend(pieces);
                }
                None => plan.pieces.push(Piece::whole(span)),
            }
        }
        plan
    }

    #[inline]
    pub(crate) fn is_never_cut(self, span: Span) -> bool {
        span.len < SHORT_PIECE || span.len < self.shortest_cut()
    }

    /// Shorter sequences are never cut.
    fn shortest_cut(self) -> usize {
        ((WORTH_CUTTING / self.step_cost(Layout::Single)) as usize).max(SHORT_PIECE)
    }

    /// The long sequences that would not make well-filled jobs of a good size, longest first.
    fn loose(self, spans: impl Iterator<Item = Span>, good_len: usize) -> Vec<Span> {
        let (mut steps, shortest) = (0, self.shortest_cut());
        let mut long: Vec<Span> =
            spans.inspect(|span| steps += span.len).filter(|span| span.len >= shortest).collect();
        crate::order::sort_by_key(&mut long, |span| Reverse(span.len));
        let (mut loose, mut rest) = (Vec::new(), &long[..]);
        while let Some(&longest) = rest.first() {
            let group = &rest[..rest.len().min(LANES)];
            let filled =
                5 * group.iter().map(|span| span.len).sum::<usize>() > 4 * LANES * longest.len;
            // One job that is most of the work would leave other threads idle.
            let hogs = longest.len as f64 * self.step_cost(Layout::Lanes) > 3e6
                && 4 * LANES * longest.len > steps
                && longest.len > 2048;
            if filled && !hogs && longest.len <= good_len {
                rest = &rest[group.len()..];
            } else {
                loose.push(longest);
                rest = &rest[1..];
            }
        }
        loose
    }

    /// Cuts a sequence into `count` pieces, and says which of their seams are guesses.
    fn parts(
        self,
        whole: Span,
        count: usize,
        needs: Needs,
        warm_up: Option<usize>,
    ) -> (Vec<Piece>, Vec<[bool; 2]>) {
        let step =
            |index: usize| (index as u128 * (whole.len - 1) as u128 / count as u128) as usize;
        let spans: Vec<Span> = (0..count)
            .map(|index| Span {
                start: step(index),
                len: step(index + 1) - step(index) + 1,
                ..whole
            })
            .collect();
        let (alphas, betas) = self.seams(&spans, needs, warm_up);
        let (mut alphas, mut betas) = (alphas.into_iter(), betas.into_iter());
        let (mut pieces, mut guessed, mut given_alpha) = (Vec::new(), Vec::new(), None);
        for (index, &span) in spans.iter().enumerate() {
            let Seam { values, guessed: is_guess, mut total } = alphas.next().unwrap_or_default();
            let (beta, is_last) = (betas.next().unwrap_or_default(), index + 1 == count);
            if is_last {
                total = total.map(|total| total * self.ending(&values));
            } else {
                guessed.push([is_guess, beta.guessed]);
            }
            let mut piece =
                Piece::part(span, given_alpha.replace(values), (!is_last).then_some(beta.values));
            if let (Some(total), Needs::Total) = (total, needs) {
                (piece.total, piece.is_done) = (total, true);
            }
            pieces.push(piece);
        }
        (pieces, guessed)
    }

    /// Σ α·end
    fn ending(self, alpha: &[Wide]) -> Wide {
        let terms = alpha.iter().zip(self.engine.chain.last_beta());
        terms.map(|(&alpha, end)| alpha * Wide::from(end)).sum()
    }

    /// How many steps the chain takes to forget where it started, if few enough to repay cutting
    /// `steps` steps.
    fn probe(self, longest: Span, steps: usize, needs: Needs) -> Option<usize> {
        // A chain that cannot return to a state seldom forgets how much it has left there, even
        // where a short run suggests so.
        let (states, barriers) = (self.engine.chain.states(), self.engine.barriers().len());
        if barriers > 0 && barriers + 1 == states {
            return None;
        }
        let most = (steps as f64 * self.gain_from_guesses(needs) / 12.0) as usize;
        let most = most.min(longest.len / 4).min(1 << 15);
        let seams: Vec<usize> =
            (0..4).map(|index| longest.len / 4 + index * (longest.len / 5)).collect();
        let ladder = std::iter::successors(Some(16), |warm_up| Some(2 * warm_up));
        ladder.take_while(|&warm_up| warm_up <= most).find(|&warm_up| {
            self.guesses(longest.sequence, &seams, Direction::Forward, warm_up)
                .iter()
                .flatten()
                .count()
                > 2
        })
    }
}
