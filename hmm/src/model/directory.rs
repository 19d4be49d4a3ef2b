//! States and symbols, by name or by index.

use std::collections::HashMap;

use num_traits::Zero;

use crate::Result;
use crate::error::error;

/// A state or symbol, by name or by index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(untagged, expecting = "expected a name or an index"))]
pub enum Key {
    /// Its position, from 0.
    Index(usize),
    /// Its name.
    Name(String),
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<&String> for Key {
    fn from(name: &String) -> Self {
        Self::Name(name.clone())
    }
}

impl From<String> for Key {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

/// Finds states, or symbols, by name or index.
pub(super) struct Directory<'a> {
    noun: &'static str,
    names: &'a [String],
    indices: HashMap<&'a str, usize>,
    pub(super) count: usize,
}

impl<'a> Directory<'a> {
    pub(super) fn new(noun: &'static str, names: &'a [String], count: usize) -> Result<Self> {
        let mut indices = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            if indices.insert(name.as_str(), index).is_some() {
                return Err(error!(Model, "two {noun}s are called `{name}`; rename one"));
            }
        }
        Ok(Self { noun, names, indices, count })
    }

    pub(super) fn find(&self, key: &Key) -> Result<usize> {
        let Self { noun, count, .. } = *self;
        match key {
            Key::Index(index) if *index < count => Ok(*index),
            Key::Index(index) => Err(error!(
                Model,
                "there is no {noun} {index}; the model has {count}, counted from 0"
            )),
            Key::Name(name) => self.indices.get(name.as_str()).copied().ok_or_else(|| {
                error!(Model, "there is no {noun} called `{name}`; add it, or correct the name")
            }),
        }
    }

    /// The entries in order of index.
    pub(super) fn sparse<T>(&self, entries: Vec<(Key, T)>, what: &str) -> Result<Vec<(usize, T)>> {
        let entries = entries.into_iter().map(|(key, value)| Ok((self.find(&key)?, value)));
        let mut entries = entries.collect::<Result<Vec<_>>>()?;
        crate::order::sort_by_key(&mut entries, |entry| entry.0);
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(error!(
                Model,
                "the {what} {} is given twice; keep one", self.names[pair[0].0]
            ));
        }
        Ok(entries)
    }

    pub(super) fn dense<T: Zero + Clone>(
        &self,
        entries: Vec<(Key, T)>,
        what: &str,
    ) -> Result<Vec<T>> {
        let mut values = vec![T::zero(); self.count];
        self.sparse(entries, what)?.into_iter().for_each(|(index, value)| values[index] = value);
        Ok(values)
    }
}
