//! The choice of vector instructions, made at run time.

use std::fmt;

use fearless_simd::Level;

/// A set of vector instructions that this machine can run.
///
/// Models use the best one. Results may differ between sets in the last bits, so a test can run a
/// model on each with [`Hmm::on`](crate::Hmm::on).
#[derive(Clone, Copy)]
pub struct InstructionSet(pub(crate) Level);

impl InstructionSet {
    /// The widest set that this machine can run.
    #[inline]
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every set that this machine can run, best first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![Self::best()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        sets.extend(Level::new().as_avx2().map(|avx2| Self(Level::Avx2(avx2))));
        sets.push(Self(Level::baseline()));
        sets.dedup_by_key(|set| set.name());
        sets
    }

    /// Whether a pack takes one register.
    pub(crate) fn has_whole_packs(self) -> bool {
        self.name() == "avx512"
    }

    /// Whether long vectors have adders apart from their multipliers, as on AMD's processors, which
    /// alone have SSE4a.
    pub(crate) fn has_spare_adders(self) -> bool {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Level::Avx512(_) = self.0 {
            return std::is_x86_feature_detected!("sse4a");
        }
        false
    }

    /// `avx512` (the set of Ice Lake, Zen 4 and later), `avx2`, or `baseline` for what every
    /// machine of this architecture has: SSE2 or NEON.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            _ => "baseline",
        }
    }
}

impl fmt::Debug for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `vectorised!(set, simd => expression)` compiles the expression for each instruction set and
/// runs it on `set`. Whatever it calls that takes `simd` must be `#[inline(always)]`. It takes
/// what it uses by value, since a local behind a reference would be read again after each store.
///
/// On x86 it skips SSE4.2, which adds little to SSE2 and a quarter to the build time.
macro_rules! vectorised {
    ($set:expr, $simd:ident => $body:expr) => {
        $crate::engine::vector::vectorised!($set, $simd, _LONG => $body)
    };
    // The constant `$long` says whether kernels for fixed sizes pay: where a pack takes only one or
    // two registers. Unoptimised, they would only each add their locals to one vast stack frame.
    ($set:expr, $simd:ident, $long:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        {
            use fearless_simd::{Level, Simd as _};
            use $crate::engine::vector::pack::align_stack;
            #[allow(dead_code)]
            const $long: bool = !cfg!(unoptimised);
            match $set.0 {
                Level::Avx512($simd) => $simd.vectorize(#[inline(always)] move || { align_stack(); $body }),
                Level::Avx2($simd) => $simd.vectorize(#[inline(always)] move || { align_stack(); $body }),
                _ => {
                    #[allow(dead_code)]
                    const $long: bool = false;
                    let $simd = Level::baseline().as_sse2().expect("x86-64 includes SSE2");
                    $simd.vectorize(#[inline(always)] move || $body)
                }
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            use fearless_simd::Simd as _;
            #[allow(dead_code)]
            const $long: bool = false;
            fearless_simd::dispatch!($set.0, $simd => $simd.vectorize(#[inline(always)] move || $body))
        }
    }};
}
pub(crate) use vectorised;
