use std::sync::LazyLock;

/// The vector instructions that a kernel may use.
///
/// A kernel that takes a `Width` goes no wider than the machine, so any value is safe to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// What every machine of the target has: SSE2 on x86-64, NEON on 64-bit Arm.
    Baseline,
    /// AVX2 with FMA, BMI and POPCNT.
    Avx2,
    /// AVX-512 as from Ice Lake and Zen 4 on: with VBMI, VNNI and the vector popcounts.
    Avx512,
}

static WIDEST: LazyLock<Width> = LazyLock::new(|| {
    let limit = match std::env::var("POPSCAPE_SIMD").as_deref() {
        Ok("baseline") => Width::Baseline,
        Ok("avx2") => Width::Avx2,
        _ => Width::Avx512,
    };
    limit.min(detect())
});

#[cfg(target_arch = "x86_64")]
fn detect() -> Width {
    macro_rules! has {
        ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    if !has!("avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt") {
        Width::Baseline
    } else if has!(
        "avx512f",
        "avx512bw",
        "avx512dq",
        "avx512vl",
        "avx512vbmi",
        "avx512vbmi2",
        "avx512vnni",
        "avx512bitalg",
        "avx512vpopcntdq",
        "gfni"
    ) {
        Width::Avx512
    } else {
        Width::Avx2
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Width {
    Width::Baseline
}

impl Width {
    /// The widest that this machine runs, unless `POPSCAPE_SIMD` (`avx2`, `baseline`) lowers it.
    pub fn widest() -> Self {
        *WIDEST
    }

    /// Every width that this machine runs, for tests.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter().filter(|&width| width <= Self::widest())
    }

    /// This width, or the machine's if that is narrower.
    pub fn usable(self) -> Self {
        self.min(Self::widest())
    }
}

/// Defines functions for particular vector instructions, in three forms.
///
/// - `pub fn name(a: A) -> R { .. }` compiles plain code once for each [`Width`], and defines
///   `name(width, a)` to choose among them. What the body calls must be `#[inline(always)]`.
/// - `avx512: items` and `avx2: items` enable those instructions for hand-written intrinsics.
///   Call them only after matching on [`Width::usable`].
macro_rules! vectorised {
    (avx512: $($item:item)+) => {$(
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vnni,avx512bitalg,avx512vpopcntdq,gfni")]
        $item
    )+};
    (avx2: $($item:item)+) => {$(
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        $item
    )+};
    ($($(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)+) => {$(
        $(#[$meta])*
        $vis fn $name(width: $crate::kernel::Width, $($arg: $type),*) $(-> $result)? {
            #[inline(always)]
            fn plain($($arg: $type),*) $(-> $result)? $body
            $crate::kernel::vectorised!(avx512: fn avx512($($arg: $type),*) $(-> $result)? { plain($($arg),*) });
            $crate::kernel::vectorised!(avx2: fn avx2($($arg: $type),*) $(-> $result)? { plain($($arg),*) });
            // SAFETY: `usable` returns only a width whose instructions the machine has.
            match width.usable() {
                #[cfg(target_arch = "x86_64")]
                $crate::kernel::Width::Avx512 => unsafe { avx512($($arg),*) },
                #[cfg(target_arch = "x86_64")]
                $crate::kernel::Width::Avx2 => unsafe { avx2($($arg),*) },
                _ => plain($($arg),*),
            }
        }
    )+};
}
pub(crate) use vectorised;
