//! Counts as text that loses no bit, for files and for other processes.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use num_traits::{One, Zero};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::counts::{Counts, Shape};
use crate::checksum::Checksum;
use crate::engine::moments::Detail;
use crate::engine::{Moments, Tally, Totals};
use crate::inference::Resumable;
use crate::model::{Key, Names};
use crate::number::Ordered;
use crate::recursion::Edges;

/// Version 1 has no [`Detail`], and versions 1 and 2 no names.
const VERSION: u32 = 3;

const DAMAGED: &str = "the counts were damaged or edited; restore them, or count again";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Counts")]
struct Saved {
    version: u32,
    number: String,
    /// Only a family knows what its tally must hold, so damage there is found by this.
    checksum: String,
    counts: Body,
    names: Option<Names>,
}

/// Reads a [`Saved`] of any version, even from a format whose fields have only their places.
struct AnyVersion;

impl<'de> Visitor<'de> for AnyVersion {
    type Value = Saved;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("saved counts")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Saved, A::Error> {
        Saved::deserialize(de::value::MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Saved, A::Error> {
        let short = || de::Error::custom("the counts are cut short; restore them, or count again");
        let version = fields.next_element()?.ok_or_else(short)?;
        Ok(Saved {
            version,
            number: fields.next_element()?.ok_or_else(short)?,
            checksum: fields.next_element()?.ok_or_else(short)?,
            counts: fields.next_element()?.ok_or_else(short)?,
            names: if version < 3 { None } else { fields.next_element()?.ok_or_else(short)? },
        })
    }
}

/// A whole number as the key of a map. Text formats hold it as a string, and a tagged enum
/// passes that on as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Index<N>(N);

impl<N: Serialize + fmt::Display> Serialize for Index<N> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de, N: Deserialize<'de> + FromStr + TryFrom<usize>> Deserialize<'de> for Index<N> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        if !deserializer.is_human_readable() {
            return N::deserialize(deserializer).map(Self);
        }
        let index = match Key::deserialize(deserializer)? {
            Key::Index(index) => index.try_into().ok(),
            Key::Name(text) => text.parse().ok(),
        };
        index.map(Self).ok_or_else(|| de::Error::custom(DAMAGED))
    }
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
    transitions: BTreeMap<Index<usize>, String>,
    end: String,
    family: String,
    tally: SavedTally,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTally {
    total: String,
    sums: Vec<String>,
    bins: BTreeMap<Index<u32>, String>,
    /// The weight, the origin, and the first and second moments about it. Any detail follows the
    /// second moments in their list, whose length says which it is.
    moments: (String, [Vec<String>; 3]),
    parts: Vec<SavedTally>,
}

impl<T: Resumable<Log = f64>> Serialize for Counts<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let (counts, names) = (Body::of(self), Some(self.shape.names.clone()));
        let checksum = counts.checksum(names.as_ref()).map_err(ser::Error::custom)?;
        Saved { version: VERSION, number: T::name(), checksum, counts, names }.serialize(serializer)
    }
}

impl<'de, T: Resumable<Log = f64>> Deserialize<'de> for Counts<T> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        const FIELDS: &[&str] = &["version", "number", "checksum", "counts", "names"];
        let Saved { version, number, checksum, counts, names } =
            deserializer.deserialize_struct("Counts", FIELDS, AnyVersion)?;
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
        let is_whole = counts.checksum(names.as_ref()).is_ok_and(|own| own == checksum);
        let counts = counts.read(names.unwrap_or_default()).filter(|_| is_whole);
        counts.ok_or_else(|| de::Error::custom(DAMAGED))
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
                .map(|(to, count)| (Index(to), write::<T>(count)))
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

    fn read<T: Resumable<Log = f64>>(&self, names: Names) -> Option<Counts<T>> {
        let states = self.states.iter();
        let edge = |(&Index(to), count): (&Index<usize>, &String)| {
            (to < self.states.len()).then_some((to, read_count::<T>(count)?))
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
            shape: Shape { edges: transitions.map(|_| ()), families, names },
            totals,
            observations,
        })
    }

    /// The hash of its JSON, and then of that of any names.
    fn checksum(&self, names: Option<&Names>) -> serde_json::Result<String> {
        let mut checksum = Checksum::new();
        checksum.add(&serde_json::to_vec(self)?);
        if let Some(names) = names {
            checksum.add(&serde_json::to_vec(names)?);
        }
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
            bins: tally.bins().map(|(bin, weight)| (Index(bin), write::<T>(weight))).collect(),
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
        let bins =
            self.bins.iter().map(|(&Index(bin), weight)| Some((bin, read_count::<T>(weight)?)));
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
