//! What stages take. A stage states it once, as a Rust type; that type gives both the slots that a
//! plan is checked against and the values that `run` receives.

use std::fmt;

use super::{Kind, Taken, Value};

/// A result, with the name of the stage that gave it.
pub type Given<'a> = (&'a str, &'a dyn Value);

/// One input: `&T`, [`Named`], or an enum made by [`one_of`].
pub trait Input<'a>: Sized {
    fn noun() -> String;
    fn accepts(kind: Kind) -> bool;
    fn take(given: Given<'a>) -> Option<Self>;
}

impl<'a, T: Taken + ?Sized> Input<'a> for &'a T {
    fn noun() -> String {
        T::NOUN.to_owned()
    }

    fn accepts(kind: Kind) -> bool {
        kind.offers::<T>()
    }

    fn take((_, value): Given<'a>) -> Option<Self> {
        value.view()
    }
}

/// An input, with the name of the stage that gave it.
pub type Named<'a, T> = (&'a str, &'a T);

impl<'a, T: Taken + ?Sized> Input<'a> for Named<'a, T> {
    fn noun() -> String {
        T::NOUN.to_owned()
    }

    fn accepts(kind: Kind) -> bool {
        kind.offers::<T>()
    }

    fn take((name, value): Given<'a>) -> Option<Self> {
        Some((name, value.view()?))
    }
}

/// Defines an enum for an input that may have any of several types. The first that fits is taken.
macro_rules! one_of {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($variant:ident($type:ty)),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $vis enum $name<'a> {
            $($variant(&'a $type)),+
        }

        impl<'a> $crate::pipeline::Input<'a> for $name<'a> {
            fn noun() -> String {
                [$(<$type as $crate::pipeline::Taken>::NOUN),+].join(" or ")
            }

            fn accepts(kind: $crate::pipeline::Kind) -> bool {
                $(kind.offers::<$type>())||+
            }

            fn take((_, value): $crate::pipeline::Given<'a>) -> Option<Self> {
                None$(.or_else(|| value.view().map(Self::$variant)))+
            }
        }
    };
}
pub(crate) use one_of;

/// How many inputs a slot holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    One,
    Optional,
    Any,
    OneOfEachKind,
}

/// A place for a stage's input, as a plan is checked against it.
pub struct Slot {
    pub(super) noun: String,
    pub(super) accepts: fn(Kind) -> bool,
    pub(super) number: Number,
}

impl Slot {
    /// Whether it takes one of `kind`, when it holds the kinds `held`.
    pub(super) fn has_room(&self, kind: Kind, held: &[Kind]) -> bool {
        (self.accepts)(kind)
            && match self.number {
                Number::One | Number::Optional => held.is_empty(),
                Number::Any => true,
                Number::OneOfEachKind => !held.contains(&kind),
            }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let number = match self.number {
            Number::One => "",
            Number::Optional => " (optional)",
            Number::Any => " (any number)",
            Number::OneOfEachKind => " (one of each kind)",
        };
        write!(formatter, "{}{number}", self.noun)
    }
}

/// The content of a slot: an [`Input`], or an `Option`, a `Vec` or [`OneOfEach`] of one.
pub trait Filled<'a>: Sized {
    type Item: Input<'a>;
    const NUMBER: Number;
    fn of(items: Vec<Self::Item>) -> Option<Self>;
}

impl<'a, I: Input<'a>> Filled<'a> for I {
    type Item = I;
    const NUMBER: Number = Number::One;
    fn of(mut items: Vec<I>) -> Option<Self> {
        items.pop()
    }
}

/// Defines the content of a slot that may be empty.
macro_rules! may_be_empty {
    ($($type:ident: $number:ident, $of:expr;)+) => {$(
        impl<'a, I: Input<'a>> Filled<'a> for $type<I> {
            type Item = I;
            const NUMBER: Number = Number::$number;
            fn of(items: Vec<I>) -> Option<Self> {
                Some($of(items))
            }
        }
    )+};
}
may_be_empty! {
    Option: Optional, |mut items: Vec<I>| items.pop();
    Vec: Any, Vec::from;
    OneOfEach: OneOfEachKind, OneOfEach;
}

/// Any number of inputs, no two of them of one kind.
pub struct OneOfEach<I>(pub Vec<I>);

/// All that a stage takes: a tuple of slots. Each input goes to the first slot that has room for it.
pub trait Inputs<'a>: Sized {
    fn slots() -> Vec<Slot>;
    /// `given` holds each input with the index of its slot. `None` if they do not fit.
    fn take(given: &[(usize, Given<'a>)]) -> Option<Self>;
}

macro_rules! tuples {
    ($(($($slot:ident $index:tt),*))+) => {$(
        impl<'a, $($slot: Filled<'a>),*> Inputs<'a> for ($($slot,)*) {
            fn slots() -> Vec<Slot> {
                vec![$(Slot { noun: $slot::Item::noun(), accepts: $slot::Item::accepts, number: $slot::NUMBER }),*]
            }

            fn take(_given: &[(usize, Given<'a>)]) -> Option<Self> {
                Some(($(fill::<$slot>(_given, $index)?,)*))
            }
        }
    )+};
}
tuples! { () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

fn fill<'a, F: Filled<'a>>(given: &[(usize, Given<'a>)], index: usize) -> Option<F> {
    let items = given.iter().filter(|(slot, _)| *slot == index).map(|&(_, given)| F::Item::take(given));
    F::of(items.collect::<Option<_>>()?)
}
