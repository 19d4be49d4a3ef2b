//! Models and families through serde. docs/files.md gives the format.

mod family;
mod model;
mod number;
mod pairs;
mod varying;
mod version;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::emission::Emission;
use crate::error::error;
use crate::model::declared::Runtime;
use crate::model::{Hmm, Indexed, States};
use crate::{Error, Result};
use model::ModelFile;

/// The states of a model that can be opened from a file: a run-time model's, or a declared one's.
pub trait Open<E: Emission>: States {
    /// The family that the file is first read as.
    #[doc(hidden)]
    type Read: Emission<Number = E::Number>;

    #[doc(hidden)]
    fn adopt(model: Hmm<Self::Read>) -> Result<Hmm<E, Self>>;
}

impl<E: Emission> Open<E> for Indexed {
    type Read = E;

    fn adopt(model: Hmm<E>) -> Result<Hmm<E>> {
        Ok(model)
    }
}

impl<E: Emission, S: Runtime<E, Emission: Emission<Number = E::Number>>> Open<E> for S {
    type Read = S::Emission;

    fn adopt(model: Hmm<Self::Read>) -> Result<Hmm<E, S>> {
        Hmm::from_runtime(model)
    }
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// The whole model as JSON: floats bit for bit, and exact numbers as fractions.
    ///
    /// # Errors
    /// It is in `Interval`, whose enclosures a file cannot hold.
    pub fn to_json(&self) -> Result<String> {
        let text = serde_json::to_string_pretty(self).map_err(|error| error!(Format, "{error}"))?;
        Ok(text + "\n")
    }

    /// Opens what [`to_json`](Self::to_json) wrote, with the checks of every constructor.
    ///
    /// # Errors
    /// The text is not in the format, has an unknown field or a later version, holds another
    /// family, or is no valid model. A declared model also names the first difference from its
    /// own structure.
    pub fn from_json(text: &str) -> Result<Self>
    where
        S: Open<E>,
    {
        // Windows editors start a file with a byte-order mark.
        let text = text.trim_start_matches('\u{feff}');
        version::check(text)?;
        S::adopt(serde_json::from_str::<ModelFile<_>>(text).map_err(unreadable)?.open()?)
    }
}

fn unreadable(error: serde_json::Error) -> Error {
    error!(Format, "the model file cannot be read: {error}; correct it, or save it again")
}

impl<E: Emission, S: States> Serialize for Hmm<E, S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        ModelFile::of(self).serialize(serializer)
    }
}

impl<'de, E: Emission, S: Open<E>> Deserialize<'de> for Hmm<E, S> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        ModelFile::deserialize(deserializer)?.open().and_then(S::adopt).map_err(de::Error::custom)
    }
}
