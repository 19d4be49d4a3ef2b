//! The one error type.

use std::fmt;

/// The result of a call that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, where in the input, and what to do about it.
///
/// It prints as `sequence 2, step 5, state Hot: cause; remedy`, with the parts of the place
/// that apply. Sequences and steps count from 0.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    sequence: Option<usize>,
    step: Option<usize>,
    state: Option<String>,
    /// Whether a family was refused because one of its parameters was not given.
    is_absence: bool,
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A probability, parameter, name or structure that no model can have.
    Model,
    /// Two sizes that must agree do not.
    Size,
    /// An observation is NaN, infinite, or outside what the family accepts.
    Observation,
    /// The model gives a sequence a probability of exactly zero.
    Impossible,
    /// Training drove a variance to zero, or a parameter out of its range.
    Collapse,
    /// There are too few observations for what was asked.
    TooLittleData,
    /// The job passes a stated limit of size or range.
    Limit,
    /// An option or argument is out of range, or does not apply to this model.
    Setting,
    /// A file or text cannot be read.
    Format,
}

impl Error {
    /// An error whose message gives the cause and then, after a semicolon, the remedy.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            message,
            sequence: None,
            step: None,
            state: None,
            is_absence: false,
        }))
    }

    /// Places the error in a sequence.
    #[must_use]
    pub fn in_sequence(mut self, sequence: usize) -> Self {
        self.0.sequence = Some(sequence);
        self
    }

    /// Places the error at a step.
    #[must_use]
    pub fn at_step(mut self, step: usize) -> Self {
        self.0.step = Some(step);
        self
    }

    /// Places the error in a state, by name.
    #[must_use]
    pub fn in_state(mut self, state: impl Into<String>) -> Self {
        self.0.state = Some(state.into());
        self
    }

    /// Marks it as the lack of a parameter.
    pub(crate) fn of_absence(mut self) -> Self {
        self.0.is_absence = true;
        self
    }

    pub(crate) fn is_absence(&self) -> bool {
        self.0.is_absence
    }

    /// The same error, with its message after some words that say where it arose.
    pub(crate) fn after(mut self, words: &str) -> Self {
        self.0.message.insert_str(0, words);
        self
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause and the remedy, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The cause alone, for a caller that knows a better remedy.
    pub(crate) fn without_remedy(&self) -> &str {
        self.message().split_once("; ").map_or(self.message(), |(cause, _)| cause)
    }

    /// The index of the sequence at fault.
    pub fn sequence(&self) -> Option<usize> {
        self.0.sequence
    }

    /// The index of the step at fault.
    pub fn step(&self) -> Option<usize> {
        self.0.step
    }

    /// The name of the state at fault.
    pub fn state(&self) -> Option<&str> {
        self.0.state.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = [
            self.sequence().map(|sequence| format!("sequence {sequence}")),
            self.step().map(|step| format!("step {step}")),
            self.state().map(|state| format!("state {state}")),
        ];
        let place: Vec<String> = place.into_iter().flatten().collect();
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(self.message())
    }
}

// `main` and `unwrap` print with `Debug`, so it too reads as a sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// `error!(Kind, "cause; remedy", ...)`
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use error;
