//! Tuples of independent families, any of whose parts may be missing.

use std::borrow::Borrow;
use std::fmt;

use super::columns::{self, Column};
use super::leaves::Within;
use super::support::within;
use super::{
    Convert, Density, Emission, Group, Member, Observation, Parameter, Parameters, Rules,
    Safeguards, Sample, Step, Tally, density, update,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::Slot;
use crate::error::error;
use crate::text::counted;

/// A tuple's parts, if there are `count` of them.
fn parts<T>(parameters: &Parameters<T>, count: usize) -> Result<&[Parameters<T>]> {
    let parts = parameters.inners("parts")?;
    if parts.len() == count {
        return Ok(parts);
    }
    Err(error!(
        Size,
        "the tuple has {} and the model's have {count}; make them agree",
        counted(parts.len(), "part")
    ))
}

/// `$name` is the observation of a tuple of the families `$E`, which emit `$O` and take steps `$X`.
macro_rules! tuple {
    ($name:ident, $count:literal: $($index:tt $E:ident $O:ident $X:ident),+) => {
        #[doc = concat!("What a tuple of ", $count, " families emits. A missing part is `None`.")]
        ///
        /// Samples have this type. Data can be plain tuples, with or without `Option`s in them.
        pub struct $name<$($O: Observation + ?Sized),+>($(pub Option<$O::Owned>),+);

        impl<$($O: Observation + ?Sized),+> Clone for $name<$($O),+> {
            fn clone(&self) -> Self {
                Self($(self.$index.as_ref().map(|part| $O::to_owned(part.borrow()))),+)
            }
        }

        impl<$($O: Observation + ?Sized),+> fmt::Debug for $name<$($O),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple("")$(.field(&self.$index.as_ref().map(Borrow::<$O>::borrow)))+.finish()
            }
        }

        impl<$($O: Observation<Owned: PartialEq> + ?Sized),+> PartialEq for $name<$($O),+> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$index == other.$index)&&+
            }
        }

        impl<$($O: Observation + ?Sized),+> Observation for $name<$($O),+> {
            fn coordinates(&self, out: &mut Vec<f64>) {
                $(match &self.$index {
                    Some(part) => $O::coordinates(part.borrow(), out),
                    None => out.push(f64::NAN),
                })+
            }
        }

        impl<S, $($O: Observation + ?Sized, $X: Step<$O, S>),+> Step<$name<$($O),+>, S>
            for ($($X,)+)
        {
            #[inline]
            fn observation(&self) -> Option<impl Borrow<$name<$($O),+>>> {
                let parts = $name::<$($O),+>(
                    $(self.$index.observation().map(|part| $O::to_owned(part.borrow()))),+
                );
                ($(parts.$index.is_some())||+).then_some(parts)
            }

            #[inline]
            fn state(&self) -> Option<S> {
                None$(.or_else(|| self.$index.state()))+
            }
        }

        impl<S, $($O: Observation + ?Sized, $X: Step<$O, S>),+> Step<$name<$($O),+>, S>
            for Option<($($X,)+)>
        {
            #[inline]
            fn observation(&self) -> Option<impl Borrow<$name<$($O),+>>> {
                self.as_ref().and_then(Step::<$name<$($O),+>, S>::observation)
            }

            #[inline]
            fn state(&self) -> Option<S> {
                self.as_ref().and_then(Step::<$name<$($O),+>, S>::state)
            }
        }

        /// Parts that are independent, given the state.
        impl<T: Number, $($E: Emission<Number = T>),+> Emission for ($($E,)+) {
            type Number = T;
            type Observation = $name<$($E::Observation),+>;

            fn parameters(&self) -> Parameters<T> {
                let parts = vec![$(self.$index.parameters()),+];
                Parameters::new("Tuple").with("parts", Parameter::Families(parts))
            }

            fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
                let parts = parts(parameters, $count)?;
                Ok(($($E::from_parameters(&parts[$index])
                    .map_err(|error| within("part", $index, &error))?,)+))
            }

            fn size(&self) -> usize {
                0 $(+ self.$index.size())+
            }

            fn sizes(&self) -> Vec<usize> {
                [$(self.$index.sizes()),+].concat()
            }

            #[inline]
            fn check(&self, parts: &Self::Observation) -> Result<()> {
                $(if let Some(part) = &parts.$index {
                    self.$index.check(part.borrow()).map_err(|error| within("part", $index, &error))?;
                })+
                Ok(())
            }

            fn density(&self, parts: &Self::Observation) -> Result<Density<T>> {
                let own = [$(parts.$index.as_ref().map(|part| self.$index.density(part.borrow()))),+];
                let product = own.into_iter().flatten().reduce(|a, b| density::product(&a?, &b?));
                product.unwrap_or_else(|| Ok(Density::one()))
            }

            fn count(
                &self,
                parts: &Self::Observation,
                weight: &T::Wide,
                tally: &mut Tally<T>,
            ) -> Result<()> {
                $(if let Some(part) = &parts.$index {
                    self.$index.observe(part.borrow(), weight, tally.part_mut($index))?;
                })+
                Ok(())
            }

            fn estimate(parameter: &str, _: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
                Err(update::not_its_own(parameter))
            }

            fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
                $(let own = &Within { rules, list: "parts", index: $index };
                update::inner(states, own, Some($index), |tuple| Some(&mut tuple.$index))
                    .map_err(|error| within("part", $index, &error))?;)+
                Ok(())
            }

            fn safeguards(observations: &[&Self::Observation]) -> Safeguards {
                Safeguards::new()$(.and(concat!("parts[", $index, "]."), {
                    let parts = observations.iter().flat_map(|parts| &parts.$index);
                    $E::safeguards(&Vec::from_iter(parts.map(Borrow::borrow)))
                }))+
            }

            fn column(&self) -> Option<Box<dyn Column>> {
                Some(columns::tuple(vec![$(self.$index.column()?),+]))
            }

            fn features(&self) -> usize {
                $count $(+ self.$index.features())+
            }

            #[inline(always)]
            fn encode(&self, parts: &Self::Observation, slot: &mut Slot<'_>) {
                $(if let Some(part) = &parts.$index {
                    slot.put(1.0);
                    self.$index.encode(part.borrow(), slot);
                } else {
                    (0..=self.$index.features()).for_each(|_| slot.put(0.0));
                })+
            }
        }

        impl<T: Number, $($E: Sample<Number = T>),+> Sample for ($($E,)+) {
            fn check_sample(&self) -> Result<()> {
                $(self.$index.check_sample()?;)+
                Ok(())
            }

            fn sample(&self, rng: &mut dyn rand::Rng) -> Self::Observation {
                $name($(Some(self.$index.sample(rng))),+)
            }
        }

        impl<T: Number, U: Number, $($E: Convert<U, Number = T>),+> Convert<U> for ($($E,)+) {
            type Output = ($($E::Output,)+);
        }
    };
}

tuple!(Pair, 2: 0 A OA XA, 1 B OB XB);
tuple!(Triple, 3: 0 A OA XA, 1 B OB XB, 2 C OC XC);
tuple!(Quadruple, 4: 0 A OA XA, 1 B OB XB, 2 C OC XC, 3 D OD XD);
tuple!(Quintuple, 5: 0 A OA XA, 1 B OB XB, 2 C OC XC, 3 D OD XD, 4 E OE XE);
tuple!(Sextuple, 6: 0 A OA XA, 1 B OB XB, 2 C OC XC, 3 D OD XD, 4 E OE XE, 5 F OF XF);
