//! Counts as text that loses no bit, for files and for other processes.

use std::collections::BTreeMap;

use num_traits::{One, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::counts::{Counts, Shape};
use crate::checksum::Checksum;
use crate::engine::moments::Detail;
use crate::engine::{Moments, Tally, Totals};
use crate::inference::Resumable;
use crate::number::Ordered;
use crate::recursion::Edges;

/// Version 1 has no [`Detail`].
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Counts")]
struct Saved {
    version: u32,
    number: String,
    /// Only a family knows what its tally must hold, so damage there is found by this.
    checksum: String,
    counts: Body,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    observations: String,
    log_likelihood: String,
    states: Vec<State>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    start: String,
    transitions: BTreeMap<usize, String>,
    end: String,
    family: String,
    tally: SavedTally,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTally {
    total: String,
    sums: Vec<String>,
    bins: BTreeMap<u32, String>,
    /// The weight, the origin, and the first and second moments about it. Any detail follows the
    /// second moments in their list, whose length says which it is.
    moments: (String, [Vec<String>; 3]),
    parts: Vec<SavedTally>,
}

impl<T: Resumable<Log = f64>> Serialize for Counts<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let counts = Body::of(self);
        let checksum = counts.checksum().map_err(ser::Error::custom)?;
        Saved { version: VERSION, number: T::name(), checksum, counts }.serialize(serializer)
    }
}

impl<'de, T: Resumable<Log = f64>> Deserialize<'de> for Counts<T> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        let Saved { version, number, checksum, counts } = Saved::deserialize(deserializer)?;
        let refuse = |message: String| Err(de::Error::custom(message));
        if !(1..=VERSION).contains(&version) {
            return refuse(format!(
                "the counts are in version {version} of the format, and this library reads 1 to \
                 {VERSION}; read them with the release that wrote them"
            ));
        }
        if number != T::name() {
            return refuse(format!(
                "the counts are in {number}; read them as that, not {}",
                T::name()
            ));
        }
        match counts.read().filter(|_| counts.checksum().is_ok_and(|own| own == checksum)) {
            Some(counts) => Ok(counts),
            None => {
                refuse("the counts were damaged or edited; restore them, or count again".into())
            }
        }
    }
}

impl Body {
    fn of<T: Resumable<Log = f64>>(counts: &Counts<T>) -> Self {
        let Counts { shape, totals, observations } = counts;
        let transitions = shape.edges.with_values(totals.transitions.iter().collect());
        let states = shape.families.iter().enumerate().map(|(state, family)| State {
            start: write::<T>(&totals.start[state]),
            transitions: transitions
                .row(state)
                .map(|(to, count)| (to, write::<T>(count)))
                .collect(),
            end: write::<T>(&totals.end[state]),
            family: family.clone(),
            tally: SavedTally::of(&totals.emissions[state]),
        });
        Self {
            observations: format!("{observations:?}"),
            log_likelihood: format!("{:?}", totals.log_likelihood),
            states: states.collect(),
        }
    }

    fn read<T: Resumable<Log = f64>>(&self) -> Option<Counts<T>> {
        let states = self.states.iter();
        let edge = |(&to, count): (&usize, &String)| {
            Some((to, read_count::<T>(count)?)).filter(|_| to < self.states.len())
        };
        let rows = states.clone().map(|state| state.transitions.iter().map(edge).collect());
        let transitions = Edges::from_rows(rows.collect::<Option<Vec<Vec<_>>>>()?);
        let totals = Totals {
            start: states.clone().map(|x| read_count::<T>(&x.start)).collect::<Option<_>>()?,
            transitions: transitions.values().to_vec(),
            end: states.clone().map(|x| read_count::<T>(&x.end)).collect::<Option<_>>()?,
            emissions: states.clone().map(|state| state.tally.read()).collect::<Option<_>>()?,
            log_likelihood: self.log_likelihood.parse().ok()?,
        };
        let families = states.map(|state| state.family.clone()).collect();
        let observations =
            self.observations.parse().ok().filter(|n| (0.0..=f64::MAX).contains(n))?;
        Some(Counts {
            shape: Shape { edges: transitions.map(|_| ()), families },
            totals,
            observations,
        })
    }

    /// The hash of its JSON.
    fn checksum(&self) -> serde_json::Result<String> {
        let mut checksum = Checksum::new();
        checksum.add(&serde_json::to_vec(self)?);
        Ok(checksum.hex())
    }
}

impl SavedTally {
    fn of<T: Resumable>(tally: &Tally<T>) -> Self {
        let list = |values: &Vec<T::Wide>| values.iter().map(write::<T>).collect();
        let Moments { weight, origin, first, second, detail } = &tally.moments;
        let second = &match detail {
            Detail::Absent => second.clone(),
            _ if second.is_empty() => Vec::new(),
            Detail::Divergence(sum) => [&second[..], std::slice::from_ref(sum)].concat(),
            Detail::Triangle(rows) => [second.clone(), rows.concat()].concat(),
        };
        Self {
            total: write::<T>(&tally.total),
            sums: list(&tally.sums),
            bins: tally.bins().map(|(bin, weight)| (bin, write::<T>(weight))).collect(),
            moments: (write::<T>(weight), [origin, first, second].map(list)),
            parts: tally.parts.iter().map(Self::of).collect(),
        }
    }

    fn read<T: Resumable>(&self) -> Option<Tally<T>> {
        let list = |texts: &Vec<String>| texts.iter().map(|x| read::<T>(x)).collect::<Option<_>>();
        let [origin, first, second]: [Option<Vec<_>>; 3] = self.moments.1.each_ref().map(list);
        let (weight, origin, first, mut second) =
            (read_count::<T>(&self.moments.0)?, origin?, first?, second?);
        let size = origin.len();
        let detail = match second.len().checked_sub(size * size) {
            None if (size, second.len()) == (2, 3) => Detail::Divergence(second.pop()?),
            Some(more @ 1..) if more == size * (size + 1) / 2 => {
                let mut entries = second.drain(size * size..);
                Detail::Triangle(
                    (1..=size).map(|len| entries.by_ref().take(len).collect()).collect(),
                )
            }
            _ => Detail::Absent,
        };
        if first.len() != size || ![size, size * size].contains(&second.len()) {
            return None;
        }
        let bins = self.bins.iter().map(|(&bin, weight)| Some((bin, read_count::<T>(weight)?)));
        Some(Tally {
            total: read_count::<T>(&self.total)?,
            sums: list(&self.sums)?,
            bins: bins.collect::<Option<_>>()?,
            moments: Moments { weight, origin, first, second, detail },
            parts: self.parts.iter().map(Self::read).collect::<Option<_>>()?,
        })
    }
}

fn write<T: Resumable>(value: &T::Wide) -> String {
    if value.compare(&Zero::zero()).is_lt() {
        return format!("-{}", write::<T>(&-value.clone()));
    }
    let mut numerator = [T::Work::zero()];
    match T::clear_denominators(std::slice::from_ref(value), &mut numerator) {
        whole if whole.is_one() => T::write(&numerator[0]),
        denominator => format!("{}/{}", T::write(&numerator[0]), T::write(&denominator)),
    }
}

fn read<T: Resumable>(text: &str) -> Option<T::Wide> {
    text.strip_prefix('-')
        .map_or_else(|| read_count::<T>(text), |size| Some(-read_count::<T>(size)?))
}

/// Reads a number that is not negative.
fn read_count<T: Resumable>(text: &str) -> Option<T::Wide> {
    let (numerator, denominator) = match text.split_once('/') {
        Some((numerator, denominator)) => (numerator, T::read(denominator)?),
        None => (text, One::one()),
    };
    let numerator = T::read(numerator)?;
    (!denominator.is_zero()).then(|| T::quotient(&numerator, &denominator))
}
