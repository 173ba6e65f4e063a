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

    /// Every width that this machine runs.
    #[cfg(test)]
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter().filter(|&width| width <= Self::widest())
    }

    /// The token for this width, or for the machine's if that is narrower. No other code can make one.
    #[inline]
    pub fn instructions(self) -> Instructions {
        match self.min(Self::widest()) {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Instructions::Avx512(Avx512(())),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Instructions::Avx2(Avx2(())),
            _ => Instructions::Portable,
        }
    }
}

/// A [`Width`], with the proof that this machine runs it.
#[derive(Clone, Copy, Debug)]
pub enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

/// Proof that this machine runs [`Width::Avx2`].
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

/// Proof that this machine runs [`Width::Avx512`].
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

/// Defines `fn name(token: Avx2, ..)` or `fn name(token: Avx512, ..)`, whose body may use the
/// intrinsics of that instruction set. The token makes it safe to call from anywhere.
macro_rules! with_instructions {
    (@features Avx2 $item:item) => {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        $item
    };
    (@features Avx512 $item:item) => {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vnni,avx512bitalg,avx512vpopcntdq,gfni")]
        $item
    };
    ($(
        $(#[$meta:meta])*
        fn $name:ident $(<$(const $size:ident: usize),+>)? ($simd:ident: $token:ident $(, $arg:ident: $type:ty)* $(,)?)
        $(-> $result:ty)? $body:block
    )+) => {$(
        $(#[$meta])*
        #[cfg(target_arch = "x86_64")]
        #[inline(always)]
        fn $name $(<$(const $size: usize),+>)? (simd: $crate::kernel::simd::$token, $($arg: $type),*) $(-> $result)? {
            $crate::kernel::simd::with_instructions!(@features $token
                fn enabled $(<$(const $size: usize),+>)? ($simd: $crate::kernel::simd::$token, $($arg: $type),*)
                $(-> $result)? $body
            );
            // SAFETY: the token proves that the machine has the instructions that `enabled` uses.
            unsafe { enabled $(::<$($size),+>)? (simd, $($arg),*) }
        }
    )+};
}

/// Compiles each function once for each [`Width`], and defines `name(width, ..)` to choose among
/// the copies. What the body calls must be `#[inline(always)]`, or it stays at the baseline width.
///
/// The functions of one block are all `fn name(a: A)`, or all `fn name<S: Simd>(simd: S, a: A)`.
/// Callers pass a width in place of `simd`.
macro_rules! vectorised {
    ($(
        $(#[$meta:meta])*
        $vis:vis fn $name:ident<$set:ident: Simd>($simd:ident: $token:ty $(, $arg:ident: $type:ty)* $(,)?)
        $(-> $result:ty)? $body:block
    )+) => {$(
        $(#[$meta])*
        $vis fn $name(width: $crate::kernel::Width, $($arg: $type),*) $(-> $result)? {
            use $crate::kernel::simd::{Instructions, Portable, with_instructions};
            #[inline(always)]
            fn generic<$set: $crate::kernel::simd::Simd>($simd: $token, $($arg: $type),*) $(-> $result)? $body
            with_instructions! {
                fn avx512(simd: Avx512, $($arg: $type),*) $(-> $result)? { generic(simd, $($arg),*) }
                fn avx2(simd: Avx2, $($arg: $type),*) $(-> $result)? { generic(simd, $($arg),*) }
            }
            match width.instructions() {
                #[cfg(target_arch = "x86_64")]
                Instructions::Avx512(simd) => avx512(simd, $($arg),*),
                #[cfg(target_arch = "x86_64")]
                Instructions::Avx2(simd) => avx2(simd, $($arg),*),
                Instructions::Portable => generic(Portable, $($arg),*),
            }
        }
    )+};
    ($($(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)+) => {
        $crate::kernel::simd::vectorised! {
            $($(#[$meta])* $vis fn $name<S: Simd>(_simd: S, $($arg: $type),*) $(-> $result)? $body)+
        }
    };
}
pub(in crate::kernel) use {vectorised, with_instructions};
