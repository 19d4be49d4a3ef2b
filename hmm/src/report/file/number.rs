//! Numbers, and the values of parameters, in a file.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use num_bigint::BigInt;
use num_traits::Zero;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::family::family;
use super::pairs::PairsVisitor;
use crate::emission::Parameter;
use crate::number::{Exact, Field, Precision, Real};

/// Once any crate in a program turns on serde_json's `arbitrary_precision`, a number arrives as an
/// object that has its digits under this key.
const DIGITS: &str = "$serde_json::private::Number";

/// A float as a number, or an exact number as a string such as `"1/3"`.
pub(super) struct Saved<T>(pub T);

impl<T: Real> Serialize for Saved<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        match T::PRECISION {
            Precision::Rounded => serializer.serialize_f64(self.0.to_f64()),
            Precision::Exact => serializer.collect_str(&self.0),
            Precision::Enclosed => Err(ser::Error::custom(
                "a file cannot hold intervals; save the model in `Exact` or `f64`",
            )),
        }
    }
}

impl<'de, T: Real> Deserialize<'de> for Saved<T> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        match Value::deserialize(deserializer)?.0 {
            Parameter::Number(number) => Ok(Self(number)),
            _ => Err(de::Error::custom("expected one number")),
        }
    }
}

/// The value of a parameter, whose shape follows from how it is written.
pub(super) struct Value<P>(pub P);

impl<T: Real> Serialize for Value<&Parameter<T>> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let saved = |values: &Vec<T>| values.iter().cloned().map(Saved).collect::<Vec<_>>();
        match self.0 {
            Parameter::Number(value) => Saved(value.clone()).serialize(serializer),
            Parameter::Whole(value) => value.serialize(serializer),
            Parameter::Vector(values) | Parameter::Probabilities(values) => {
                saved(values).serialize(serializer)
            }
            Parameter::Matrix(rows) => serializer.collect_seq(rows.iter().map(saved)),
            Parameter::Family(family) => family.serialize(serializer),
            Parameter::Families(families) => families.serialize(serializer),
        }
    }
}

impl<'de, T: Real> Deserialize<'de> for Value<Parameter<T>> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        deserializer.deserialize_any(ValueVisitor(PhantomData)).map(Self)
    }
}

struct ValueVisitor<T>(PhantomData<T>);

impl<'de, T: Real> Visitor<'de> for ValueVisitor<T> {
    type Value = Parameter<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a fraction such as \"1/3\", or a parameter's list or family")
    }

    fn visit_u64<X: de::Error>(self, whole: u64) -> Result<Self::Value, X> {
        nearest(&Exact::from_integer(whole.into()))
    }

    fn visit_i64<X: de::Error>(self, whole: i64) -> Result<Self::Value, X> {
        nearest(&Exact::from_integer(whole.into()))
    }

    fn visit_f64<X: de::Error>(self, float: f64) -> Result<Self::Value, X> {
        match T::PRECISION {
            _ if !float.is_finite() => Err(X::custom(format!("{float} is not a finite number"))),
            // A row of floats seldom sums to exactly 1, and `convert` knows how to mend that.
            Precision::Exact | Precision::Enclosed => Err(X::custom(format!(
                "expected a fraction such as \"1/3\" (to use a file of floats, open it in `f64` \
                 and `convert` the model), found the float {float:?}"
            ))),
            Precision::Rounded => Ok(Parameter::Number(T::from_f64(float))),
        }
    }

    fn visit_str<X: de::Error>(self, text: &str) -> Result<Self::Value, X> {
        let whole = |digits: &str| digits.trim().parse::<BigInt>().ok().map(Exact::from_integer);
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        match (whole(numerator), whole(denominator)) {
            (Some(above), Some(below)) if !below.is_zero() => nearest(&above.over(&below)),
            _ => Err(X::invalid_value(
                de::Unexpected::Str(text),
                &"a number without quotes, or a fraction such as \"1/3\"",
            )),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let (mut numbers, mut rows, mut families) = (Vec::new(), Vec::new(), Vec::new());
        let mixed = || de::Error::custom("a list holds only numbers, only rows or only families");
        while let Some(Value(item)) = items.next_element::<Value<Parameter<T>>>()? {
            match item {
                Parameter::Number(number) => numbers.push(number),
                Parameter::Vector(row) => rows.push(row),
                Parameter::Family(family) => families.push(family),
                _ => return Err(mixed()),
            }
        }
        match (numbers.len(), rows.len(), families.len()) {
            (_, 0, 0) => Ok(Parameter::Vector(numbers)),
            (0, _, 0) => Ok(Parameter::Matrix(rows)),
            (0, 0, _) => Ok(Parameter::Families(families)),
            _ => Err(mixed()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let first = match map.next_key::<String>()? {
            Some(key) if key == DIGITS => {
                let digits: String = map.next_value()?;
                return match digits.parse() {
                    Ok(float) if digits.contains(['.', 'e', 'E']) => self.visit_f64(float),
                    _ => self.visit_str(&digits),
                };
            }
            Some(name) => Some((name, map.next_value()?)),
            None => None,
        };
        let mut object = PairsVisitor(PhantomData).visit_map(map)?;
        object.0.extend(first);
        family(object).map(Parameter::Family)
    }
}

/// The nearest number, unless that would overflow or turn a probability into a zero.
fn nearest<T: Real, X: de::Error>(exact: &Exact) -> Result<Parameter<T>, X> {
    let number = T::from_exact(exact);
    if number.is_finite() && number.is_zero() == exact.is_zero() {
        return Ok(Parameter::Number(number));
    }
    let name = type_name::<T>();
    Err(X::custom(format!("a fraction is outside the range of `{name}` (`Exact` can hold it)")))
}
