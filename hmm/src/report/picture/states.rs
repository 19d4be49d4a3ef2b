//! Data coloured by state.

use super::palette::{GREY, Palette};
use super::{Chart, Picture, SLICES, Shape, slices};
use crate::Result;
use crate::emission::{Emission, Label};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::text::{counted, there_are};

impl<E: Emission, S: States> Hmm<E, S> {
    /// Values against their step, each in the colour of its state, such as a decoded path's.
    ///
    /// The values are `f64` or `Option<f64>`: the observations, one dimension of them, or anything
    /// else measured at those steps. Past 400 steps, a bar spans each state's values in each
    /// slice of time. The ten commonest states have colours, and any others are grey.
    ///
    /// # Errors
    /// The values and states differ in number, a value is not finite, or the model has no such
    /// state.
    pub fn plot_states(
        &self,
        values: &[impl Copy + Into<Option<f64>>],
        states: &[S::State],
    ) -> Result<Picture> {
        let (steps, value) = (values.len(), |step: usize| values[step].into());
        if states.len() != steps {
            let (values, states) = (there_are(steps, "value"), counted(states.len(), "state"));
            return Err(error!(Size, "{values} and {states}; give one of each for every step"));
        }
        let mut visits = vec![0.0; self.state_count()];
        for (step, state) in states.iter().enumerate() {
            if let Some(value) = value(step).filter(|value| !value.is_finite()) {
                let error =
                    error!(Observation, "{value} cannot be drawn; use `None` for a missing value");
                return Err(error.at_step(step));
            }
            *visits.get_mut(state.index()).ok_or_else(|| {
                error!(Setting, "the model has no state {state:?}; give a path of this model")
                    .at_step(step)
            })? += 1.0;
        }
        let palette = Palette::new(&visits);
        let point = |step: usize| Some((palette.slots[states[step].index()], value(step)?));
        let mut chart = Chart::new("data by state", "step", steps);
        if steps <= SLICES {
            chart.dots(point)
        } else {
            chart.bars(point, palette.len())
        }
        chart.legend = palette.legend(self.state_names());
        Ok(chart.into_picture())
    }
}

impl Chart {
    /// A dot for each `(colour's slot, value)`, on a line that breaks where one is missing.
    fn dots(&mut self, point: impl Fn(usize) -> Option<(usize, f64)>) {
        let points: Vec<_> = (0..self.length)
            .map(|step| point(step).map(|(slot, value)| (slot, (step as f64, value))))
            .collect();
        for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
            self.mark(Shape::Line { width: 1 }, GREY, run.iter().flatten().map(|p| p.1).collect());
        }
        for (slot, at) in points.into_iter().flatten() {
            self.mark(Shape::Dots, Palette::colour(slot), vec![at]);
        }
    }

    /// In each slice, a bar over each colour's values. Short bars go on top, so none is hidden.
    fn bars(&mut self, point: impl Fn(usize) -> Option<(usize, f64)>, colours: usize) {
        for slice in slices(self.length) {
            let (left, right) = (slice.start as f64 - 0.5, slice.end as f64 - 0.5);
            let mut bars: Vec<_> = (0..colours).map(|slot| (slot, f64::MAX, f64::MIN)).collect();
            for (slot, value) in slice.filter_map(&point) {
                bars[slot] = (slot, bars[slot].1.min(value), bars[slot].2.max(value));
            }
            bars.retain(|(_, low, high)| low <= high);
            bars.sort_by(|a, b| (b.2 - b.1).total_cmp(&(a.2 - a.1)));
            for (slot, low, high) in bars {
                self.mark(Shape::Boxes, Palette::colour(slot), vec![(left, high), (right, low)]);
            }
        }
    }
}
