//! A family's parameters as a tree of named values.
//!
//! The macro, conversion, files, tables and the constraints of training all work on this tree,
//! so a family gets them by saying how to write and read it.

use std::borrow::Cow;

use crate::error::error;
use crate::number::Real;
use crate::{Error, Result};

/// A family's name, and its parameters in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters<T> {
    /// The name of the family, as written in `hmm!`.
    pub family: Cow<'static, str>,
    /// Each parameter's name and value. Training updates them in this order.
    pub fields: Vec<(Cow<'static, str>, Parameter<T>)>,
}

/// The value of one parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameter<T> {
    /// A number.
    Number(T),
    /// A whole number that training leaves alone, such as a number of trials.
    Whole(u32),
    /// A list of numbers.
    Vector(Vec<T>),
    /// A list of probabilities that sum to 1.
    Probabilities(Vec<T>),
    /// A table, row by row: a symmetric matrix, rows of probabilities that each sum to 1, or any
    /// other numbers.
    Matrix(Vec<Vec<T>>),
    /// A family inside a combinator.
    Family(Parameters<T>),
    /// Several families inside a combinator.
    Families(Vec<Parameters<T>>),
}

impl<T> Parameters<T> {
    /// A family with no parameters yet.
    pub fn new(family: impl Into<Cow<'static, str>>) -> Self {
        Self { family: family.into(), fields: Vec::new() }
    }

    /// Adds a parameter.
    #[must_use]
    pub fn with(mut self, name: impl Into<Cow<'static, str>>, value: Parameter<T>) -> Self {
        self.fields.push((name.into(), value));
        self
    }

    /// The parameter of that name.
    ///
    /// # Errors
    /// There is none. The readers below also refuse a parameter of another shape.
    pub fn get(&self, name: &str) -> Result<&Parameter<T>> {
        let field = self.fields.iter().find(|(field, _)| field == name);
        field.map(|(_, value)| value).ok_or_else(|| {
            error!(Model, "{} has no `{name}`; give it one", self.family).of_absence()
        })
    }

    /// This family and all those inside it, outermost first.
    pub(crate) fn families(&self) -> Vec<&Self> {
        let inner = self.fields.iter().flat_map(|(_, value)| match value {
            Parameter::Family(family) => std::slice::from_ref(family),
            Parameter::Families(families) => families,
            _ => &[],
        });
        [self].into_iter().chain(inner.flat_map(Self::families)).collect()
    }

    /// A vector, or a list of probabilities.
    pub fn vector(&self, name: &str) -> Result<Vec<T>>
    where
        T: Clone,
    {
        match self.get(name)? {
            Parameter::Vector(values) | Parameter::Probabilities(values) => Ok(values.clone()),
            _ => Err(self.misshapen(name, "a list of numbers")),
        }
    }

    /// A matrix.
    pub fn matrix(&self, name: &str) -> Result<&[Vec<T>]> {
        match self.get(name)? {
            Parameter::Matrix(rows) => Ok(rows),
            _ => Err(self.misshapen(name, "a list of rows")),
        }
    }

    /// An inner family.
    pub fn inner(&self, name: &str) -> Result<&Self> {
        match self.get(name)? {
            Parameter::Family(family) => Ok(family),
            _ => Err(self.misshapen(name, "a family")),
        }
    }

    /// A list of inner families.
    pub fn inners(&self, name: &str) -> Result<&[Self]> {
        match self.get(name)? {
            Parameter::Families(families) => Ok(families),
            _ => Err(self.misshapen(name, "a list of families")),
        }
    }

    /// Replaces each list of numbers, at any depth, by what `each` makes of it. A lone number is a
    /// list of one, and the flag is set for probabilities that sum to 1.
    pub(crate) fn map<U>(&self, each: &mut impl FnMut(&[T], bool) -> Vec<U>) -> Parameters<U> {
        let fields = self.fields.iter().map(|(name, value)| (name.clone(), value.map(each)));
        Parameters { family: self.family.clone(), fields: fields.collect() }
    }

    fn misshapen(&self, name: &str, shape: &str) -> Error {
        error!(Model, "the `{name}` of {} has the wrong shape; give {shape}", self.family)
    }
}

impl<T: Real> Parameters<T> {
    /// A number.
    pub fn number(&self, name: &str) -> Result<T> {
        match self.get(name)? {
            Parameter::Number(value) => Ok(value.clone()),
            Parameter::Whole(value) => Ok(T::from_f64((*value).into())),
            _ => Err(self.misshapen(name, "one number")),
        }
    }

    /// A whole number.
    pub fn whole(&self, name: &str) -> Result<u32> {
        let value = self.number(name)?.to_f64();
        let whole = Some(value as u32).filter(|&whole| f64::from(whole) == value);
        whole.ok_or_else(|| self.misshapen(name, "a whole number"))
    }
}

impl<T> Parameter<T> {
    /// As [`Parameters::map`].
    pub(crate) fn map<U>(&self, each: &mut impl FnMut(&[T], bool) -> Vec<U>) -> Parameter<U> {
        match self {
            Self::Number(value) => {
                Parameter::Number(each(std::slice::from_ref(value), false).remove(0))
            }
            Self::Whole(value) => Parameter::Whole(*value),
            Self::Vector(values) => Parameter::Vector(each(values, false)),
            Self::Probabilities(values) => Parameter::Probabilities(each(values, true)),
            Self::Matrix(rows) => {
                Parameter::Matrix(rows.iter().map(|row| each(row, false)).collect())
            }
            Self::Family(family) => Parameter::Family(family.map(each)),
            Self::Families(families) => {
                Parameter::Families(families.iter().map(|family| family.map(each)).collect())
            }
        }
    }
}

pub(crate) fn is_symmetric<T: PartialEq>(rows: &[Vec<T>]) -> bool {
    rows.iter().all(|row| row.len() == rows.len())
        && (0..rows.len()).all(|i| (0..i).all(|j| rows[i][j] == rows[j][i]))
}

/// Refuses a parameter that is not finite, or for which `valid` is false.
pub(crate) fn require<T: Real>(
    name: &str,
    value: &T,
    valid: fn(&T) -> bool,
    what: &str,
) -> Result<()> {
    if value.is_finite() && valid(value) {
        return Ok(());
    }
    Err(error!(Model, "the {name} is {}; it must be {what}", value.print(15)))
}

pub(crate) fn require_finite<T: Real>(name: &str, value: &T) -> Result<()> {
    require(name, value, |_| true, "finite")
}

pub(crate) fn require_positive<T: Real>(name: &str, value: &T) -> Result<()> {
    require(name, value, T::is_above_zero, "finite and above 0")
}

pub(crate) fn require_not_negative<T: Real>(name: &str, value: &T) -> Result<()> {
    require(name, value, |value| value.compare(&T::zero()).is_ge(), "finite and at least 0")
}

pub(crate) fn require_probability<T: Real>(name: &str, value: &T) -> Result<()> {
    let valid = |p: &T| p.compare(&T::zero()).is_ge() && p.compare(&T::one()).is_le();
    require(name, value, valid, "from 0 to 1")
}
