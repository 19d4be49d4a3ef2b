//! How large an expected count must be to say anything.

use num_traits::Zero;

use crate::number::{Field, Ordered, Real};

/// A count that is under 10⁻¹⁸ of the weight of all the observations is no evidence. An update
/// that followed it would drag a state that the data never visit onto the point nearest to it.
pub(crate) struct Evidence<T: Real> {
    least: T::Wide,
}

impl<T: Real> Evidence<T> {
    pub(crate) fn among(observations: f64) -> Self {
        Self { least: T::from_f64(observations).widen().over(&T::from_f64(1e18).widen()) }
    }

    pub(crate) fn suffices(&self, count: &T::Wide) -> bool {
        !count.is_zero() && count.compare(&self.least).is_ge()
    }
}
