//! A family in a file: `{ "Gaussian": { "mean": 0.0, "variance": 1.0 } }`.

use std::collections::HashSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::number::Value;
use super::pairs::Pairs;
use crate::Result;
use crate::emission::{self, Emission, Label, Parameter, Parameters};
use crate::engine::Number;
use crate::error::error;
use crate::number::Real;

impl<T: Real> Serialize for Parameters<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let fields = self.fields.iter().map(|(name, value)| (name.to_string(), Value(value)));
        serializer.collect_map([(&self.family, Pairs(fields.collect()))])
    }
}

impl<'de, T: Real> Deserialize<'de> for Parameters<T> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        family(Pairs::deserialize(deserializer)?)
    }
}

pub(super) fn family<T, X: de::Error>(
    object: Pairs<Pairs<Value<Parameter<T>>>>,
) -> Result<Parameters<T>, X> {
    let Ok([(name, Pairs(fields))]) = <[_; 1]>::try_from(object.0) else {
        return Err(X::custom("expected one family, such as {\"Poisson\": {\"rate\": 2}}"));
    };
    let mut seen = HashSet::new();
    if let Some((field, _)) = fields.iter().find(|(field, _)| !seen.insert(field)) {
        return Err(X::custom(format!("the `{field}` of {name} is given twice")));
    }
    Ok(fields.into_iter().fold(Parameters::new(name), |all, (name, value)| all.with(name, value.0)))
}

/// The family `E`, if it has these parameters and no others.
pub(super) fn read<E: Emission>(saved: &Parameters<E::Number>) -> Result<E> {
    let emission = E::from_parameters(saved).map_err(|cause| {
        let (found, expected) = (&saved.family, short_type_name::<E>());
        if *found == expected {
            return cause;
        }
        let cause_alone = cause.without_remedy();
        let message = format!("the saved {found} cannot be opened as `{expected}`: {cause_alone}; open it as the family that it was saved as, or correct the file");
        crate::Error::new(cause.kind(), message)
    })?;
    check_all_read(saved, &emission.parameters())?;
    Ok(emission)
}

/// A family takes the parameters that it knows, and looks at nothing else.
fn check_all_read<T>(saved: &Parameters<T>, read: &Parameters<T>) -> Result<()> {
    let (found, family) = (&saved.family, &read.family);
    if found != family {
        return Err(error!(
            Model,
            "the saved emission is {found}, not {family}; open it as a model of {found}"
        ));
    }
    saved.fields.iter().try_for_each(|(name, value)| match (value, read.get(name)) {
        (_, Err(_)) => Err(error!(Format, "{family} has no parameter `{name}`; remove it")),
        (Parameter::Family(saved), Ok(Parameter::Family(read))) => check_all_read(saved, read),
        (Parameter::Families(saved), Ok(Parameter::Families(read))) => {
            let (given, taken) = (saved.len(), read.len());
            if given != taken {
                return Err(error!(
                    Size,
                    "the `{name}` of {family} number {taken}, and the saved ones {given}; make them agree"
                ));
            }
            saved.iter().zip(read).try_for_each(|(saved, read)| check_all_read(saved, read))
        }
        _ => Ok(()),
    })
}

/// `Mixture<Gaussian<f64>>`, without the paths.
fn short_type_name<E>() -> String {
    let pieces = std::any::type_name::<E>().split_inclusive(['<', '>', '(', ')', ' ']);
    let name: String = pieces.filter_map(|piece| piece.rsplit("::").next()).collect();
    name.replace("Ratio<BigInt>", "Exact")
}

/// The orphan rule allows no one implementation for every `Emission`.
macro_rules! through_parameters {
    ($($family:ident<$($argument:ident: $bound:ident),+>),+ $(,)?) => {$(
        impl<$($argument: $bound),+> Serialize for emission::$family<$($argument),+>
        where
            Self: Emission,
        {
            fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
                self.parameters().serialize(serializer)
            }
        }

        impl<'de, $($argument: $bound),+> Deserialize<'de> for emission::$family<$($argument),+>
        where
            Self: Emission,
        {
            fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
                read(&Parameters::deserialize(deserializer)?).map_err(de::Error::custom)
            }
        }
    )+};
}

through_parameters! {
    Bernoulli<T: Number>,
    Binomial<T: Number>,
    Categorical<T: Number, Symbol: Label>,
    DiagonalGaussian<T: Number>,
    Either<A: Emission, B: Emission>,
    Exponential<T: Number>,
    FullGaussian<T: Number>,
    Gamma<T: Number>,
    Gaussian<T: Number>,
    LogNormal<T: Number>,
    Mixture<E: Emission>,
    Multinomial<T: Number>,
    NegativeBinomial<T: Number>,
    Poisson<T: Number>,
    Regression<T: Number>,
    StudentT<T: Number>,
    Supplied<T: Number>,
    VonMises<T: Number>,
    ZeroInflated<E: Emission>,
}
