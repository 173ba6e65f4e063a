use crate::{Memory, Progress, Silent};

/// What every analysis is given besides its data and parameters.
#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// The memory limit.
    pub memory: Memory,
    /// Where long computations report.
    pub progress: &'a dyn Progress,
}

/// The command's defaults: seed 1 and the machine's memory. Nothing is reported.
impl Default for Runtime<'_> {
    fn default() -> Self {
        Self { seed: Self::DEFAULT_SEED, memory: Memory::of_machine(), progress: &Silent }
    }
}

impl<'a> Runtime<'a> {
    /// The seed when none is given.
    pub const DEFAULT_SEED: u64 = 1;

    /// A linfa estimator that runs with this seed, memory and progress.
    ///
    /// ```
    /// use linfa::{DatasetBase, traits::Fit};
    /// use popscape::{ClusterParams, Runtime};
    ///
    /// let points = DatasetBase::from(ndarray::array![[3.0, 2.0], [2.0, 2.0], [4.0, -1.0]]);
    /// let runtime = Runtime { seed: 7, ..Runtime::default() };
    /// let model = runtime.estimator(&ClusterParams::default()).fit(&points)?;
    /// assert!(model.k() < 3);
    /// # Ok::<(), linfa::Error>(())
    /// ```
    pub fn estimator<P>(self, params: &'a P) -> Estimator<'a, P> {
        Estimator { params, runtime: self }
    }
}

/// A method's parameters with a [`Runtime`]. See [`Runtime::estimator`].
pub struct Estimator<'a, P> {
    pub(crate) params: &'a P,
    pub(crate) runtime: Runtime<'a>,
}
