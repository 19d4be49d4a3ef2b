//! What a model's file holds.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::family;
use super::number::Saved;
use super::pairs::Pairs;
use super::version::Version;
use crate::Result;
use crate::emission::{Emission, Parameters};
use crate::engine::Number;
use crate::model::{Hmm, Key, Part, States, Tie};
use crate::number::Real;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "T: Real", expecting = "a model")]
pub(super) struct ModelFile<T> {
    version: Version,
    #[serde(default)]
    symbols: Vec<String>,
    states: Vec<State<T>>,
    #[serde(default)]
    freeze: Vec<Part<Key>>,
    #[serde(default)]
    tie: Vec<Tied>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "T: Real", expecting = "a state")]
struct State<T> {
    name: String,
    start: Option<Saved<T>>,
    #[serde(default)]
    transitions: Pairs<Saved<T>>,
    end: Option<Saved<T>>,
    leak: Option<Saved<T>>,
    emission: Parameters<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a tie")]
struct Tied {
    share: Tie,
    states: Vec<String>,
}

/// Writes a struct's fields, less those that are empty where people will read it. A compact format
/// may know fields only by their places, so it gets them all.
macro_rules! serialize_briefly {
    ($name:ident { $($field:ident $(unless $is_empty:ident)?),+ }) => {
        impl<T: Real> Serialize for $name<T> {
            fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
                let is_brief = serializer.is_human_readable();
                $(let $field = Some(&self.$field)$(.filter(|own| !(is_brief && own.$is_empty())))?;)+
                let count = 0 $(+ usize::from($field.is_some()))+;
                let mut fields = serializer.serialize_struct(stringify!($name), count)?;
                $(if let Some(value) = $field {
                    fields.serialize_field(stringify!($field), value)?;
                })+
                fields.end()
            }
        }
    };
}
serialize_briefly! {
    ModelFile { version, symbols unless is_empty, states, freeze unless is_empty, tie unless is_empty }
}
serialize_briefly! {
    State { name, start unless is_none, transitions, end unless is_none, leak unless is_none, emission }
}

impl<T: Number> ModelFile<T> {
    pub fn of<E: Emission<Number = T>, S: States>(model: &Hmm<E, S>) -> Self {
        let (names, constraints) = (&model.structure.names, &model.structure.constraints);
        let key = |index: usize, is_symbol| {
            let names = if is_symbol { &names.symbols } else { &names.states };
            Ok::<_, std::convert::Infallible>(names.get(index).map_or(index.into(), Key::from))
        };
        let tied = |(share, states): &(Tie, Vec<usize>)| Tied {
            share: share.clone(),
            states: states.iter().map(|&state| names.states[state].clone()).collect(),
        };
        Self {
            version: Version::CURRENT,
            symbols: names.symbols.clone(),
            states: (0..model.state_count()).map(|state| State::of(model, state)).collect(),
            freeze: constraints.frozen.iter().flat_map(|part| part.clone().try_map(key)).collect(),
            tie: constraints.tied.iter().map(tied).collect(),
        }
    }

    pub fn open<E: Emission<Number = T>>(self) -> Result<Hmm<E>> {
        let mut builder = Hmm::builder().symbols(self.symbols).keep_zero_edges();
        for (index, state) in self.states.into_iter().enumerate() {
            let emission = family::read(&state.emission).map_err(|e| e.in_state(&state.name))?;
            builder = builder.state(state.name, emission);
            for (to, Saved(probability)) in state.transitions.0 {
                builder = builder.transition(index, to, probability);
            }
            builder = state.start.into_iter().fold(builder, |all, p| all.start(index, p.0));
            builder = state.end.into_iter().fold(builder, |all, p| all.end(index, p.0));
            builder = state.leak.into_iter().fold(builder, |all, p| all.leak(index, p.0));
        }
        builder = self.freeze.into_iter().fold(builder, |all, part| all.freeze(part));
        self.tie.into_iter().fold(builder, |all, tied| all.tie(tied.share, tied.states)).build()
    }
}

impl<T: Number> State<T> {
    fn of<E: Emission<Number = T>, S: States>(model: &Hmm<E, S>, state: usize) -> Self {
        let (names, chain) = (model.state_names(), &model.chain);
        let unless_zero = |all: &[T]| (!all[state].is_zero()).then(|| Saved(all[state].clone()));
        let edges = chain.transitions.row(state);
        Self {
            name: names[state].clone(),
            start: unless_zero(&chain.start),
            transitions: Pairs(
                edges.map(|(to, p)| (names[to].clone(), Saved(p.clone()))).collect(),
            ),
            end: chain.end.as_deref().and_then(unless_zero),
            leak: unless_zero(&chain.leak),
            emission: model.emissions[state].parameters(),
        }
    }
}
