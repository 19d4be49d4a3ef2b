//! A weighted choice among several distributions of one family.

use num_traits::Zero;

use super::columns::{self, Column};
use super::probabilities::{check_row, reestimate, sum};
use super::support::within;
use super::{
    Convert, Density, Emission, Group, Member, Parameter, Parameters, Rules, Safeguards, Sample,
    Tally, Univariate, density, draw, update,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::Slot;
use crate::error::error;
use crate::number::{Field, Real, Semiring};
use crate::text::{counted, there_are};

/// A mixture of any family: each observation comes from one component, picked by weight.
///
/// To freeze or tie a parameter of the components is to do so for each of them: the first
/// components of tied states share one value, their second components another, and so on.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture<E: Emission> {
    weights: Vec<E::Number>,
    components: Vec<E>,
}

impl<T: Number, E: Emission<Number = T>> Mixture<E> {
    /// Takes a weight for each component.
    ///
    /// # Errors
    /// Their numbers differ, the weights are not a distribution, or the components differ in size.
    pub fn new(weights: Vec<T>, components: Vec<E>) -> Result<Self> {
        if weights.len() != components.len() {
            return Err(error!(
                Size,
                "{} and {}; give one weight for each",
                there_are(weights.len(), "weight"),
                counted(components.len(), "component")
            ));
        }
        check_row("the mixture's weights", &weights)?;
        let first = components[0].sizes();
        if let Some(index) = components.iter().position(|other| other.sizes() != first) {
            return Err(error!(
                Size,
                "component {index} has {:?} symbols or dimensions, and component 0 has {first:?}; \
                 make them agree",
                components[index].sizes()
            ));
        }
        Ok(Self { weights, components })
    }

    /// Each component's weight.
    pub fn weights(&self) -> &[T] {
        &self.weights
    }

    /// The components.
    pub fn components(&self) -> &[E] {
        &self.components
    }

    fn pairs(&self) -> impl Iterator<Item = (&T, &E)> {
        self.weights.iter().zip(&self.components).filter(|(weight, _)| !weight.is_zero())
    }

    /// The probability that a component is picked and emits the observation.
    fn joint(weight: &T, component: &E, observation: &E::Observation) -> Result<T::Wide> {
        if weight.is_zero() || component.check(observation).is_err() {
            return Ok(Zero::zero());
        }
        Ok(weight.widen().times(&component.density(observation)?.value()?))
    }
}

impl<T: Number, E: Emission<Number = T>> Emission for Mixture<E> {
    type Number = T;
    type Observation = E::Observation;

    fn parameters(&self) -> Parameters<T> {
        let components = self.components.iter().map(E::parameters).collect();
        Parameters::new("Mixture")
            .with("weights", Parameter::Probabilities(self.weights.clone()))
            .with("components", Parameter::Families(components))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        let components = parameters.inners("components")?.iter().enumerate().map(|(index, own)| {
            E::from_parameters(own).map_err(|error| within("component", index, &error))
        });
        Self::new(parameters.vector("weights")?, components.collect::<Result<_>>()?)
    }

    fn size(&self) -> usize {
        self.components[0].size()
    }

    fn sizes(&self) -> Vec<usize> {
        self.components[0].sizes()
    }

    #[inline]
    fn check(&self, observation: &E::Observation) -> Result<()> {
        self.components[0].check(observation).or_else(|error| {
            let takes = |component: &E| component.check(observation).is_ok();
            if self.components[1..].iter().any(takes) { Ok(()) } else { Err(error) }
        })
    }

    fn density(&self, observation: &E::Observation) -> Result<Density<T>> {
        let total = self.pairs().try_fold(T::Wide::zero(), |total, (weight, component)| {
            Self::joint(weight, component, observation).map(|joint| total.plus(&joint))
        });
        total.map(density::from_value)
    }

    fn count(&self, x: &E::Observation, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let pairs = self.weights.iter().zip(&self.components);
        let joints: Vec<_> =
            pairs.map(|(own, component)| Self::joint(own, component, x)).collect::<Result<_>>()?;
        let total = sum(&joints);
        for (index, joint) in joints.iter().enumerate().filter(|(_, joint)| !joint.is_zero()) {
            let share = weight.times(&joint.over(&total));
            self.components[index].observe(x, &share, tally.part_mut(index))?;
        }
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let counts: Vec<_> = group.pooled().parts.iter().map(|part| part.total().clone()).collect();
        let old = group.first().weights();
        Ok(Parameter::Probabilities(reestimate(old, &counts, |_| false).unwrap_or(old.to_vec())))
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
        update::each_parameter(states, rules)?;
        let most = states.iter().map(|member| member.family.components.len()).max().unwrap_or(0);
        (0..most).try_for_each(|index| {
            let rules = &super::leaves::Within { rules, list: "components", index };
            update::inner(states, rules, Some(index), |mixture| mixture.components.get_mut(index))
                .map_err(|error| within("component", index, &error))
        })
    }

    fn safeguards(observations: &[&E::Observation]) -> Safeguards {
        E::safeguards(observations)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        let components = self.weights.iter().zip(&self.components);
        let columns = components.map(|(weight, family)| Some((weight.to_f64(), family.column()?)));
        columns.collect::<Option<_>>().map(columns::mixture)
    }

    fn features(&self) -> usize {
        self.components[0].features()
    }

    #[inline(always)]
    fn encode(&self, observation: &Self::Observation, slot: &mut Slot<'_>) {
        self.components[0].encode(observation, slot);
    }
}

impl<E: Sample> Sample for Mixture<E> {
    fn check_sample(&self) -> Result<()> {
        self.components.iter().try_for_each(E::check_sample)
    }

    fn sample(&self, rng: &mut dyn rand::Rng) -> <E::Observation as ToOwned>::Owned {
        self.components[draw::index(&self.weights, rng)].sample(rng)
    }
}

impl<E: Univariate> Univariate for Mixture<E> {
    fn expectation(&self) -> f64 {
        self.pairs().map(|(weight, component)| weight.to_f64() * component.expectation()).sum()
    }

    fn tails(&self, x: &E::Observation) -> (f64, f64) {
        self.pairs().fold((0.0, 0.0), |(below, above), (weight, component)| {
            let (weight, tails) = (weight.to_f64(), component.tails(x));
            ((below + weight * tails.0).min(1.0), (above + weight * tails.1).min(1.0))
        })
    }
}

impl<E: Convert<U>, U: Number> Convert<U> for Mixture<E> {
    type Output = Mixture<E::Output>;
}
