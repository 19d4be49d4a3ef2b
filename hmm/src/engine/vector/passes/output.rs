//! From lanes back to each sequence's own table or path.

use std::ops::Range;

use crate::engine::vector::pack::{LANES, Pack, load, unzip};
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::Shape;
use crate::engine::vector::vectorised;

/// Copies each lane's own steps from `packs`, which hold `per_step` packs for each of `steps`.
pub(super) fn write_steps<X: bytemuck::Pod>(
    shape: Shape,
    lanes: &mut [Lane<'_>],
    (steps, per_step): (Range<usize>, usize),
    packs: &[Pack],
    convert: impl Fn(f64) -> X + Copy,
) {
    // The first step is taken apart, since in some lanes it belongs to the piece before.
    let from = steps.start.max(1);
    let mut outs: [&mut [X]; LANES] = Default::default();
    for (index, (lane, out)) in lanes.iter_mut().zip(&mut outs).enumerate() {
        let overlap = lane.piece.overlap();
        if steps.start == 0 && overlap == 0 {
            lane.out()[..per_step]
                .iter_mut()
                .zip(packs)
                .for_each(|(out, pack)| *out = convert(pack[index]));
        }
        let end = steps.end.min(lane.len);
        if end > from {
            *out = &mut lane.out()[(from - overlap) * per_step..(end - overlap) * per_step];
        }
    }
    let packs = &packs[(from - steps.start) * per_step..];
    vectorised!(shape.instructions, simd => unzip(simd, packs, &mut outs, convert));
}

/// Fills `out` with a float for each state of each step of a single sequence.
pub(super) fn write_cells(shape: Shape, cells: &[Pack], out: &mut [f64]) {
    let (states, packs) = (shape.states, shape.packs());
    // Whole packs spill into the next step's place, which is written after them.
    let roomy = (out.len() + states).saturating_sub(packs * LANES) / states;
    let (whole, last) = cells.split_at(roomy * packs);
    let spilled = &mut *out;
    vectorised!(shape.instructions, simd => for (t, row) in whole.chunks_exact(packs).enumerate() {
        for (out, pack) in spilled[t * states..].as_chunks_mut().0.iter_mut().zip(row) {
            *out = *load(simd, pack);
        }
    });
    for (out, row) in out[roomy * states..].chunks_exact_mut(states).zip(last.chunks_exact(packs)) {
        out.copy_from_slice(&row.as_flattened()[..states]);
    }
}
