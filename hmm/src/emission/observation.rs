//! The forms in which data reach a model.

use std::borrow::Borrow;
use std::convert::identity;
use std::fmt::Debug;
use std::slice::from_ref;

use super::Label;
use super::special::log_factorial;
use crate::engine::vector::Slot;

/// What a family emits: a symbol, `f64`, `u32`, `bool`, a slice of numbers, or a type of your own.
pub trait Observation: ToOwned<Owned: Send + Sync> + Debug + Sync + 'static {
    /// The index of a symbol, so that messages can give its name.
    fn symbol(&self) -> Option<usize> {
        None
    }

    /// Appends the numbers that place it, with NaN for a missing part. A
    /// [`Learner`](crate::Learner) clusters them for its starts, and orders states by the first.
    fn coordinates(&self, out: &mut Vec<f64>) {
        out.extend(self.symbol().map(|index| index as f64));
    }

    /// The number of floats that `encode` writes, for a family of this size.
    #[doc(hidden)]
    fn features(_size: usize) -> usize {
        1
    }

    /// Writes the features that every family's vector form reads.
    #[doc(hidden)]
    #[inline(always)]
    fn encode(&self, _slot: &mut Slot<'_>) {}

    /// The features, where they are the observation itself.
    #[doc(hidden)]
    #[inline]
    fn floats(&self) -> &[f64] {
        &[]
    }
}

macro_rules! numeric_observations {
    ($($type:ty: $numbers:expr $(=> $floats:item)?),*) => {$(
        impl Observation for $type {
            fn coordinates(&self, out: &mut Vec<f64>) {
                out.extend($numbers(self).iter().map(|&x| f64::from(x)));
            }

            fn features(size: usize) -> usize {
                size
            }

            #[inline(always)]
            fn encode(&self, slot: &mut Slot<'_>) {
                $numbers(self).iter().for_each(|&x| slot.put(x.into()));
            }

            $($floats)?
        }
    )*};
}
numeric_observations! {
    f64: from_ref,
    bool: from_ref,
    [u32]: identity,
    [f64]: identity => #[inline] fn floats(&self) -> &[f64] { self }
}

impl Observation for u32 {
    fn coordinates(&self, out: &mut Vec<f64>) {
        out.push((*self).into());
    }

    fn features(_: usize) -> usize {
        2
    }

    #[inline(always)]
    fn encode(&self, slot: &mut Slot<'_>) {
        slot.put((*self).into());
        slot.put(log_factorial(*self));
    }
}

impl<L: Label> Observation for L {
    fn symbol(&self) -> Option<usize> {
        Some(self.index())
    }

    #[inline(always)]
    fn encode(&self, slot: &mut Slot<'_>) {
        slot.put(f64::from_bits(self.index() as u64));
    }
}

/// One step of a sequence, for a model that emits `O` from states of type `S`.
///
/// A step is an observation, an `Option` of one (`None` is missing, and weighs 1 in every state),
/// or either of those [`Labelled`] with its state. A vector may be an array, a `Vec` or a slice.
#[diagnostic::on_unimplemented(
    message = "this model observes `{O}`, not `{Self}`",
    label = "expected a sequence of `{O}` or of `Option<{O}>`"
)]
pub trait Step<O: ?Sized, S>: Sync {
    /// The observation, unless it is missing.
    fn observation(&self) -> Option<impl Borrow<O>>;

    /// The state, if it is known.
    #[inline]
    fn state(&self) -> Option<S> {
        None
    }
}

impl<O: Observation, S> Step<O, S> for O {
    #[inline]
    fn observation(&self) -> Option<impl Borrow<O>> {
        Some(self)
    }
}

impl<O: Observation, S> Step<O, S> for Option<O> {
    #[inline]
    fn observation(&self) -> Option<impl Borrow<O>> {
        self.as_ref()
    }
}

macro_rules! vector_steps {
    ($([$($generics:tt)*] $vector:ty),*) => {$(
        impl<X: Sync, S, $($generics)*> Step<[X], S> for $vector {
            #[inline]
            fn observation(&self) -> Option<impl Borrow<[X]>> {
                Some(&self[..])
            }
        }

        impl<X: Sync, S, $($generics)*> Step<[X], S> for Option<$vector> {
            #[inline]
            fn observation(&self) -> Option<impl Borrow<[X]>> {
                self.as_ref().map(|vector| &vector[..])
            }
        }
    )*};
}
vector_steps!([] Vec<X>, [] &[X], [const D: usize] [X; D]);

/// A step whose state may be known. Every call then considers only the paths through that state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Labelled<X, S> {
    /// The observation, or an `Option` of one.
    pub observation: X,
    /// The state, or `None` to leave it hidden.
    pub state: Option<S>,
}

impl<X, S> Labelled<X, S> {
    /// Takes a state, or an `Option` of one.
    pub fn new(observation: X, state: impl Into<Option<S>>) -> Self {
        Self { observation, state: state.into() }
    }
}

impl<O: ?Sized, S: Label, X: Step<O, S>> Step<O, S> for Labelled<X, S> {
    #[inline]
    fn observation(&self) -> Option<impl Borrow<O>> {
        self.observation.observation()
    }

    #[inline]
    fn state(&self) -> Option<S> {
        self.state
    }
}

/// One of a batch of sequences: a `Vec`, array or slice of steps, or one of those [`Weighted`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sequence",
    label = "expected a slice of sequences; for one sequence, write `&[&sequence]`"
)]
pub trait Sequence: Sync {
    /// The type of its steps.
    type Step;

    /// The steps, in order.
    fn steps(&self) -> &[Self::Step];

    /// How many times the sequence counts in training.
    fn weight(&self) -> f64 {
        1.0
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<X: Sync, $($generics)*> Sequence for $sequence {
            type Step = X;

            #[inline]
            fn steps(&self) -> &[X] {
                self
            }
        }
    )*};
}
sequences!([] [X], [] Vec<X>, [] Box<[X]>, [const T: usize] [X; T]);

impl<Q: Sequence + ?Sized> Sequence for &Q {
    type Step = Q::Step;

    #[inline]
    fn steps(&self) -> &[Q::Step] {
        Q::steps(self)
    }

    fn weight(&self) -> f64 {
        Q::weight(self)
    }
}

/// A sequence that counts `weight` times in training.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weighted<Q> {
    /// The sequence.
    pub sequence: Q,
    /// A finite weight that is not negative.
    pub weight: f64,
}

impl<Q: Sequence> Sequence for Weighted<Q> {
    type Step = Q::Step;

    #[inline]
    fn steps(&self) -> &[Q::Step] {
        self.sequence.steps()
    }

    fn weight(&self) -> f64 {
        self.weight * self.sequence.weight()
    }
}
