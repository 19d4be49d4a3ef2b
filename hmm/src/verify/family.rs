//! The check that any family, yours too, must pass.

use std::borrow::Borrow;

use rand::{RngExt, SeedableRng};

use super::Generator;
use super::merging::{Point, are_close, counts_merge, tally, updated};
use crate::emission::{Emission, Step, Weighted, normalise};
use crate::error::error;
use crate::{BaumWelch, Hmm, Result};

/// Checks a family's density and its update against each other, with no reference values.
///
/// The points stand for an endless sample from `truth`, so nothing here depends on luck.
///
/// ```
/// use hmm::verify::{FamilyCheck, quadrature};
///
/// let (truth, start) = (hmm::Gamma::new(2.0, 3.0)?, hmm::Gamma::new(1.0, 1.0)?);
/// let points = quadrature(0.0..f64::INFINITY);
/// FamilyCheck { truth, start, points, one_update_maximises: true }.run()?;
/// # Ok::<(), hmm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FamilyCheck<E, X> {
    /// The parameters that training must recover, to 4 digits.
    pub truth: E,
    /// Other parameters, to train from.
    pub start: E,
    /// Observations that cover the support, each with the volume that it stands for: 1 for a count
    /// or a symbol, or what [`quadrature`](super::quadrature) gives.
    pub points: Vec<(X, f64)>,
    /// Whether one update reaches the maximum. It does not where the family hides a variable of
    /// its own, as a mixture does.
    pub one_update_maximises: bool,
}

impl<E, X> FamilyCheck<E, X>
where
    E: Emission<Number = f64>,
    X: Borrow<E::Observation> + Step<E::Observation, usize> + Clone,
{
    /// Checks that the density adds up to 1, that counts merge in any grouping, that an update
    /// never lowers the weighted likelihood, and that training recovers the truth.
    ///
    /// # Errors
    /// The first claim that fails, or an error of the family's own.
    pub fn run(&self) -> Result<()> {
        self.masses(&self.start, "start")?;
        let masses = self.masses(&self.truth, "truth")?;
        let mut rng = Generator::seed_from_u64(1);
        for family in [&self.start, &self.truth].repeat(4) {
            let reweighted = masses.iter().map(|&(x, mass)| (x, mass * rng.random::<f64>()));
            let data: Vec<_> = reweighted.collect();
            counts_merge(family, &data)?;
            self.check_update(family, &data)?;
        }
        self.check_recovery()
    }

    /// The probability of each point that has any.
    fn masses(&self, family: &E, which: &str) -> Result<Vec<Point<'_, E>>> {
        let mut masses = Vec::new();
        for (x, volume) in &self.points {
            family.check(x.borrow())?;
            masses.push((x.borrow(), volume * family.density(x.borrow())?.ln().exp()));
        }
        let total: f64 = masses.iter().map(|(_, mass)| mass).sum();
        masses.retain(|&(_, mass)| mass > 0.0);
        if (total - 1.0).abs() <= 1e-8 {
            return Ok(masses);
        }
        Err(error!(
            Model,
            "the density of the {which} adds up to {total}, not 1; correct it, or cover more of the support"
        ))
    }

    fn check_update(&self, family: &E, data: &[Point<'_, E>]) -> Result<()> {
        let height = |family: &E| -> Result<f64> {
            data.iter().map(|(x, weight)| Ok(weight * family.density(x)?.ln())).sum()
        };
        let next = updated(family, &tally(family, data)?)?;
        let (before, after) = (height(family)?, height(&next)?);
        let rounding = 1e-12 * (1.0 + after.abs());
        if after.is_nan() || after < before - rounding {
            return Err(error!(
                Model,
                "an update lowers the weighted log-likelihood from {before} to {after}; correct `count` or `estimate`"
            ));
        }
        for neighbour in neighbours(&next).filter(|_| self.one_update_maximises) {
            if height(&neighbour)? > after + rounding {
                return Err(error!(
                    Model,
                    "an update gives {next:?}, which is not the maximum, as {neighbour:?} is likelier; \
                     correct `count` or `estimate`"
                ));
            }
        }
        Ok(())
    }

    fn check_recovery(&self) -> Result<()> {
        let is_recovered = |family: &E| are_close(family, &self.truth, 1e-4);
        if is_recovered(&self.start) {
            return Err(error!(
                Setting,
                "the start already passes for the truth; start further away"
            ));
        }
        let mut data = Vec::new();
        for (x, volume) in &self.points {
            let weight = volume * self.truth.density(x.borrow())?.ln().exp();
            data.extend((weight > 0.0).then(|| Weighted { sequence: [x.clone()], weight }));
        }
        let mut model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![self.start.clone()])?;
        for _ in 0..250 {
            model = BaumWelch::new().iterations(20).fit(&model, &data)?.model;
            if is_recovered(model.emission(0)) {
                return Ok(());
            }
        }
        Err(error!(
            Model,
            "training ends at {:?}, not at the truth; correct `count` or `estimate`, or start nearer",
            model.emission(0)
        ))
    }
}

/// The valid families in which one number has moved a little. Equal numbers move together, which
/// keeps a matrix symmetric.
fn neighbours<E: Emission<Number = f64>>(family: &E) -> impl Iterator<Item = E> {
    let numbers = family.parameters().into_numbers();
    let moves = numbers.into_iter().flat_map(|number| [(number, -1e-4), (number, 1e-4)]);
    moves.filter_map(|(number, step)| {
        let nudge = |&x: &f64| if x == number { x + step * x.abs().max(0.01) } else { x };
        let parameters = family.parameters().map(&mut |values, is_row| {
            let values: Vec<f64> = values.iter().map(nudge).collect();
            if is_row { normalise(values.clone()).unwrap_or(values) } else { values }
        });
        E::from_parameters(&parameters).ok()
    })
}
