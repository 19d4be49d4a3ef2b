//! Emissions and a short list of values, with every density worked out once in big floats.

use std::borrow::Borrow;

use hmm::ErrorKind;
use hmm::emission::{Convert, Member, Parameters, Rules, Step, Tally};
use hmm::number::{Ordered, Real};
use hmm::prelude::*;

use crate::families::Family;
use crate::figure::{Figure, parameter_figures, rounded};
use crate::random::Random;
use crate::sequences::Run;

pub type Big = Interval<128>;
pub type Bigger = Interval<512>;

/// Each state's density of each value. An invalid value has none.
pub type Densities = Vec<Option<Vec<Wide>>>;

/// The index of the missing value.
pub const MISSING: usize = 0;

/// A state's new parameters, given the expected count of each value in it and the weight of all the
/// observations, and their room to collapse. Given a generator, it first moves its input by an ulp.
pub type Estimator<'a> =
    dyn Fn(usize, &[Wide], Wide, Option<&mut Random>) -> (Vec<Figure>, f64) + 'a;

type BigFamily<E> = <E as Convert<Big>>::Output;

pub struct Scene<E: Family> {
    pub emissions: Vec<E>,
    pub values: Vec<E::Value>,
    pub densities: Densities,
    /// Those of values an ulp away, where the family's densities cancel.
    pub nudged_densities: Option<Densities>,
    big: Vec<BigFamily<E>>,
}

impl<E: Family> Scene<E> {
    /// The values are numbered from 1, after the missing one.
    pub fn new(emissions: Vec<E>, mut values: Vec<E::Value>) -> Self {
        let states = emissions.len();
        values.insert(MISSING, E::Value::default());
        let big: Vec<_> = emissions.iter().map(converted::<Big, E>).collect();
        let row = |value: &E::Value| {
            let Some(x) = value.observation() else { return Some(vec![Wide::ONE; states]) };
            let takes = |emission: &BigFamily<E>| emission.check(x.borrow()).is_ok();
            let density = |emission: &BigFamily<E>| match takes(emission) {
                true => emission.density(x.borrow()).unwrap().value().unwrap().to_wide(),
                false => Wide::ZERO,
            };
            big.iter().any(takes).then(|| big.iter().map(density).collect())
        };
        let nudged = |value| row(&E::nudged(value, &mut Random::new(0)));
        let nudged_densities = E::CANCELS.then(|| values.iter().map(nudged).collect());
        Self {
            densities: values.iter().map(row).collect(),
            nudged_densities,
            emissions,
            values,
            big,
        }
    }

    /// A run in the form that the library takes.
    pub fn sequence(&self, run: &Run) -> Weighted<Vec<Labelled<E::Value, usize>>> {
        let step = |(&value, &state): (&usize, &Option<usize>)| Labelled {
            observation: self.values[value].clone(),
            state,
        };
        let sequence = run.values.iter().zip(&run.labels).map(step).collect();
        Weighted { sequence, weight: run.weight }
    }

    /// The scene's [`Estimator`].
    pub fn estimate(
        &self,
        state: usize,
        counts: &[Wide],
        observations: Wide,
        nudge: Option<&mut Random>,
    ) -> (Vec<Figure>, f64) {
        let mut seen: Vec<_> =
            counts.iter().copied().zip(self.values.clone()).skip(MISSING + 1).collect();
        let is_idle = seen.iter().map(|own| own.0).sum::<Wide>() < observations * Wide::from(1e-18);
        seen.retain(|(count, _)| *count != Wide::ZERO && !is_idle);
        seen.sort_by(|(a, _), (b, _)| b.compare(a));
        if let Some(random) = nudge {
            // Moves in random directions mostly cancel, so at times all the values go one way.
            let one_way = random.chance(0.5).then(|| random.below(1 << 30) as u64);
            for (count, value) in &mut seen {
                *count *= Wide::from(1.0 + f64::EPSILON * random.sign());
                *value = match one_way {
                    Some(seed) => E::nudged(value, &mut Random::new(seed)),
                    None => E::nudged(value, random),
                };
            }
        }
        let (old, top) = (&self.emissions[state], seen.first().map_or(Wide::ONE, |own| own.0));
        let new = if E::HAS_CLOSED_FORM {
            // Intervals widen through many close dimensions, until they cannot rule a collapse out.
            updated(self.big[state].clone(), &seen, observations, Big::from)
                .or_else(|| updated(converted::<Bigger, E>(old), &seen, observations, Bigger::from))
        } else {
            // Fractions cannot hold counts so small, which no parameter in range can feel.
            seen.retain(|(count, _)| (*count / top).ln() > -2000.0);
            let weight = |count| Big::from(count / top).to_exact();
            updated(converted::<Exact, E>(old), &seen, observations / top, weight)
        };
        (new.iter().flat_map(parameter_figures).collect(), E::room(new.as_ref(), &seen))
    }
}

fn converted<T: Number, E: Convert<T, Number = f64>>(emission: &E) -> E::Output {
    let alone = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![emission.clone()]);
    alone.unwrap().convert::<T>().emission(0).clone()
}

struct Among(Wide);

impl<T> Rules<T> for Among {
    fn observations(&self) -> f64 {
        self.0.to_f64()
    }
}

/// A family's parameters after it has seen some counts of values, unless they collapse.
fn updated<E: Emission>(
    mut family: E,
    seen: &[(Wide, impl Step<E::Observation, usize>)],
    observations: Wide,
    weight: impl Fn(Wide) -> <E::Number as Real>::Wide,
) -> Option<Parameters<f64>> {
    let mut tally = Tally::new();
    for &(count, ref value) in seen {
        tally.add_weight(&weight(count));
        family.count(value.observation().unwrap().borrow(), &weight(count), &mut tally).unwrap();
    }
    match E::update(
        &mut [Member { state: 0, family: &mut family, tally: &tally }],
        &Among(observations),
    ) {
        Err(error) if error.kind() == ErrorKind::Collapse => None,
        result => result.map(|()| Some(rounded(&family.parameters()))).unwrap(),
    }
}
