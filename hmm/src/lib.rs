//! Hidden Markov models, checked in exact rationals and run in `f64`.
//!
//! | to | see |
//! |---|---|
//! | declare a model, or make one at run time | [`hmm!`], [`Hmm::from_rows`], [`Hmm::builder`] |
//! | score, decode, filter, forecast and sample | the methods of [`Hmm`] |
//! | choose what states emit | [`emission`] |
//! | train from a model, or from data alone | [`BaumWelch`], [`Learner`] |
//! | check and prove results | [`verify`] |
//! | print, draw and save | [`report`] |
//!
//! Most programs need only `use hmm::prelude::*;`.

#![deny(missing_docs)]

mod checksum;
pub mod emission;
mod engine;
mod error;
mod inference;
pub mod limits;
mod model;
pub mod number;
mod order;
mod recursion;
pub mod report;
mod text;
mod threads;
mod training;
pub mod verify;

pub use emission::{
    Bernoulli, Binomial, Categorical, DiagonalGaussian, Either, Emission, Exponential,
    FullGaussian, Gamma, Gaussian, Label, LogNormal, Mixture, Multinomial, NegativeBinomial,
    Poisson, Regression, StudentT, Supplied, VonMises, ZeroInflated, autoregression, normalise,
};
pub use engine::{InstructionSet, Number};
pub use error::{Error, ErrorKind, Result};
pub use inference::*;
pub use model::*;
pub use number::{Exact, Interval, Wide};
pub use training::*;

/// What most programs need: `use hmm::prelude::*;`
pub mod prelude {
    pub use crate::emission::{Labelled, Weighted};
    pub use crate::{
        Alphabet, BaumWelch, Bernoulli, Binomial, Categorical, DiagonalGaussian, Either, Emission,
        Exact, Exponential, Fit, FullGaussian, Gamma, Gaussian, Hmm, Interval, Label, Learner,
        LogNormal, Mixture, Multinomial, NegativeBinomial, Number, Part, Poisson, Prior,
        Regression, States, Stop, StudentT, Supplied, Tie, VonMises, Wide, ZeroInflated,
        autoregression, hmm,
    };
}
