//! What stages give, and the views under which other stages take it.

use std::{
    any::{Any, TypeId},
    io::Write,
};

use serde::{Serialize, de::DeserializeOwned};

/// Something that a stage can take: another stage's [`Output`], or a [`View`] of one.
pub trait Taken: 'static {
    /// What messages call it.
    const NOUN: &str;
}

/// A stage's result.
pub trait Output: Taken + Serialize + DeserializeOwned + Send + Sync {
    /// What else it can be taken as. A stage that takes a view, such as "anything that is drawn",
    /// needs no list of the stages that offer one.
    fn views() -> Vec<View> {
        Vec::new()
    }

    /// Whether the cache should keep it, given the most that one result may take.
    fn is_worth_caching(&self, _max_bytes: u64) -> bool {
        true
    }
}

impl Taken for () {
    const NOUN: &str = "only files";
}

impl Output for () {}

/// The names of a result's samples.
impl Taken for [String] {
    const NOUN: &str = "any result with samples";
}

type Cast<T> = Box<dyn Fn(&dyn Any) -> Option<&T>>;

/// A way to see an output as another type. It holds a [`Cast`] to that type.
pub struct View(Box<dyn Any>);

impl View {
    pub fn new<O: Output, T: Taken + ?Sized>(cast: fn(&O) -> &T) -> Self {
        let cast: Cast<T> = Box::new(move |output| output.downcast_ref().map(cast));
        Self(Box::new(cast))
    }
}

/// The type of an output, against which a plan is checked before it runs.
#[derive(Clone, Copy)]
pub struct Kind {
    pub noun: &'static str,
    id: TypeId,
    views: fn() -> Vec<View>,
    pub(super) decode: fn(&[u8]) -> Option<Box<dyn Value>>,
}

impl Kind {
    pub const fn of<O: Output>() -> Self {
        Self {
            noun: O::NOUN,
            id: TypeId::of::<O>(),
            views: || O::views().into_iter().chain([View::new(|output: &O| output)]).collect(),
            decode: |bytes| Some(Box::new(postcard::from_bytes::<O>(bytes).ok()?)),
        }
    }

    /// Whether it can be taken as a `T`.
    pub fn offers<T: Taken + ?Sized>(self) -> bool {
        self.cast::<T>().is_some()
    }

    fn cast<T: Taken + ?Sized>(self) -> Option<Box<Cast<T>>> {
        (self.views)().into_iter().find_map(|view| view.0.downcast().ok())
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// An [`Output`] whose type is known only at run time.
pub trait Value: Any + Send + Sync {
    fn kind(&self) -> Kind;
    fn is_worth_caching(&self, max_bytes: u64) -> bool;
    fn encode(&self, out: &mut dyn Write) -> postcard::Result<()>;
}

impl<O: Output> Value for O {
    fn kind(&self) -> Kind {
        Kind::of::<O>()
    }

    fn is_worth_caching(&self, max_bytes: u64) -> bool {
        Output::is_worth_caching(self, max_bytes)
    }

    fn encode(&self, out: &mut dyn Write) -> postcard::Result<()> {
        postcard::to_io(self, out).map(drop)
    }
}

impl dyn Value {
    /// The value as a `T`, if its kind offers that.
    pub fn view<T: Taken + ?Sized>(&self) -> Option<&T> {
        self.kind().cast::<T>()?(self)
    }
}
