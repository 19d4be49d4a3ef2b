//! The von Mises distribution of an angle.

use std::f64::consts::{PI, TAU};

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::{require_finite, require_not_negative};
use super::safeguard::{most_precision, resolution};
use super::support::check_finite;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguards, Sample, Tally, density, draw,
    update,
};
use crate::engine::Number;
use crate::error::error;
use crate::number::maximise::{peak, refuse_intervals};
use crate::number::special::bessel;
use crate::number::{Real, Semiring};
use crate::{Error, Result};

/// A circular variance below this is rounding error: the angles agree to 4 ulp of π.
const LEAST_VARIANCE: f64 = 32.0 * f64::EPSILON * f64::EPSILON;

/// 2π, and room for a file that rounded it up.
const WIDEST: f64 = TAU + 1e-4;

/// The von Mises distribution of an `f64` angle, in radians.
///
/// It takes angles from −2π to 2π, so that degrees are refused. Samples, and means that training
/// finds, are from −π to π.
#[derive(Clone, Debug, PartialEq)]
pub struct VonMises<T = f64> {
    mean: T,
    concentration: T,
    /// The log-density at the mean.
    pub(super) log_peak: T,
}

impl<T: Number> VonMises<T> {
    /// Takes the mean direction and the concentration, which is 0 for a uniform angle.
    ///
    /// # Errors
    /// One is not finite, or the concentration is negative.
    pub fn new(mean: T, concentration: T) -> Result<Self> {
        require_finite("mean", &mean)?;
        require_not_negative("concentration", &concentration)?;
        let log_peak = -T::pi().plus(&T::pi()).ln().plus(&concentration.ln_bessel_i0e());
        Ok(Self { mean, concentration, log_peak })
    }

    /// The mean direction.
    pub fn mean(&self) -> T {
        self.mean.clone()
    }

    /// The concentration.
    pub fn concentration(&self) -> T {
        self.concentration.clone()
    }

    fn likeliest_mean(group: &Group<'_, '_, Self>) -> T {
        // Any mean suits uniform angles, and the data's own lets the concentration rise.
        let are_uniform = group.iter().all(|(family, _)| family.concentration.is_zero());
        let pull = |family: &Self| if are_uniform { T::one() } else { family.concentration() };
        let moments = group.moments(|family| pull(family).widen());
        T::from_f64(moments.mean(1).to_f64().atan2(moments.mean(0).to_f64()))
    }

    fn likeliest_concentration(group: &Group<'_, '_, Self>) -> Result<T> {
        // 1 − cos(x − mean) is half the squared chord between the two, which cancels nothing.
        let chord = group.average(|family, tally| {
            let [cos, sin] = on_circle(family.mean.to_f64());
            let spread = |about| tally.moments().spread(about, about);
            spread((0, &cos)).plus(&spread((1, &sin)))
        });
        match chord.to_f64() / 2.0 {
            1.0.. => Ok(T::zero()),
            ..LEAST_VARIANCE => Err(update::unbounded(
                "concentration",
                "too few or too alike",
                "freeze `concentration`",
            )),
            variance => {
                let slope = |log: f64| bessel(log.exp()).1 / variance - 1.0;
                Ok(T::from_f64(peak(slope, (1.0 / variance - 1.0).ln(), -40.0..=80.0).exp()))
            }
        }
    }
}

#[cold]
fn not_an_angle(angle: f64) -> Error {
    check_finite(angle).err().unwrap_or_else(|| {
        error!(
            Observation,
            "the angle is {angle:?}, beyond ±2π; convert degrees with `to_radians`, or wrap an angle \
             of many turns with `rem_euclid(TAU)`"
        )
    })
}

/// sin((angle − mean) / 2)
fn half_turn_sine<T: Real>(angle: &T, mean: &T) -> T {
    let half = |x: &T| x.times(&T::from_f64(0.5));
    let (a, b) = (half(angle), half(mean));
    if a.minus(&b).to_f64().abs() < TAU {
        return a.minus(&b).sin();
    }
    // So large a difference would round, where the sine of each angle alone is exact.
    let cos = |x: &T| {
        let sine = half(x).sin();
        T::one().minus(&sine.times(&sine.plus(&sine)))
    };
    a.sin().times(&cos(&b)).minus(&cos(&a).times(&b.sin()))
}

fn on_circle<T: Number>(angle: f64) -> [T; 2] {
    [angle.cos(), angle.sin()].map(T::from_f64)
}

impl<T: Number> Emission for VonMises<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("VonMises")
            .with("mean", Parameter::Number(self.mean()))
            .with("concentration", Parameter::Number(self.concentration()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("mean")?, parameters.number("concentration")?)
    }

    #[inline]
    fn check(&self, angle: &f64) -> Result<()> {
        if angle.abs() <= WIDEST { Ok(()) } else { Err(not_an_angle(*angle)) }
    }

    fn density(&self, angle: &f64) -> Result<Density<T>> {
        let sine = half_turn_sine(&T::from_f64(*angle), &self.mean);
        let fall = self.concentration.times(&sine).times(&sine.plus(&sine));
        Ok(density::from_log(self.log_peak.minus(&fall)))
    }

    fn count(&self, angle: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.moments_mut().add(weight, &on_circle(*angle));
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        refuse_intervals::<T>(&format!("an angle's `{parameter}`"))?;
        Ok(Parameter::Number(match parameter {
            "mean" => Self::likeliest_mean(group),
            _ => Self::likeliest_concentration(group)?,
        }))
    }

    fn safeguards(angles: &[&f64]) -> Safeguards {
        Safeguards::new()
            .with("concentration", most_precision(resolution(angles.iter().map(|x| **x))))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::von_mises)
    }
}

impl<T: Number> Sample for VonMises<T> {
    /// By rejection under a flat or a normal envelope, which accepts 2 draws in 5 or more.
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        let root = self.concentration.to_f64().sqrt();
        loop {
            // The normal envelope rests on sin(θ/2) ≥ θ/π, for θ from 0 to π.
            let (turn, envelope) = if root < 1.0 {
                (TAU * (draw::uniform(rng) - 0.5), 0.0)
            } else {
                let z = draw::normal(rng);
                (z * PI / (2.0 * root), z * z / 2.0)
            };
            let fall = 2.0 * (root * (turn / 2.0).sin()).powi(2);
            if turn.abs() <= PI && draw::uniform(rng) < (envelope - fall).exp() {
                let (sin, cos) = self.mean.to_f64().sin_cos();
                let angle = sin.atan2(cos) + turn;
                return angle - TAU * (angle / TAU).round();
            }
        }
    }
}

convertible!(VonMises);
