//! The instruction sets that the solver can use.

use fearless_simd::{Fallback, Level, Simd as _};

use super::scratch::Transpose;

/// An instruction set that this processor has. The default is the fastest.
///
/// ```
/// let mut world = tetskin::World::default();
/// for simd in tetskin::Simd::available() {
///     println!("{}", simd.name());
///     world.configure(|settings| settings.simd = simd)?;
/// }
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    name: &'static str,
    level: Level,
}

impl Simd {
    /// Every one that this processor has, from the fastest to `portable`.
    pub fn available() -> Vec<Self> {
        let mut found = Vec::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        found.extend([
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
        ]);
        #[cfg(target_arch = "aarch64")]
        found.push(("neon", Level::new().as_neon().map(Level::Neon)));
        found.push(("portable", Some(Level::fallback())));
        found
            .into_iter()
            .filter_map(|(name, level)| {
                Some(Self {
                    name,
                    level: level?,
                })
            })
            .collect()
    }

    /// `avx512`, `avx2`, `sse4.2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn run(self, kernel: impl Kernel) {
        macro_rules! run_as {
            ($parts:literal * $floats:ident, $simd:expr) => {
                $simd.vectorize(
                    #[inline(always)]
                    || kernel.run::<_, fearless_simd::$floats<_>, $parts>($simd),
                )
            };
        }
        match self.level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(simd) => run_as!(1 * f32x16, simd),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(simd) => run_as!(2 * f32x8, simd),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(simd) => run_as!(4 * f32x4, simd),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(simd) => run_as!(4 * f32x4, simd),
            _ => run_as!(4 * f32x4, Fallback::new()),
        }
    }
}

/// Work that is compiled for each instruction set. It takes a batch in `PARTS` registers of `F`.
pub(super) trait Kernel {
    fn run<S: fearless_simd::Simd, F: Transpose<S>, const PARTS: usize>(self, simd: S);
}

impl Default for Simd {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl PartialEq for Simd {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
