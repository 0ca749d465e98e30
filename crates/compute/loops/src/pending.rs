//! The totals of a loop's reducers, which may still be on their way.

use std::sync::Weak;

use parking_lot::Mutex;
use proofmill_arith::{Element, Secret};
use proofmill_device::ErrorExt;
use proofmill_device::{Buffer, Checks, Event, Gpu};

use crate::Result;
use crate::task_stream::TaskStream;

/// A kernel aligns each total to this many bytes.
pub(crate) const TOTAL_ALIGNMENT: usize = 16;

/// A tuple with a value for each reducer.
pub trait Totals: Copy + Send + Sync + 'static {
    /// What the user gets: the tuple, or its only value.
    type Output;

    fn output(self) -> Self::Output;

    /// Takes one record off the front of `bytes`, or returns `None` if a value is not reduced.
    fn read(bytes: &mut &[u8]) -> Option<Self>;
}

fn read_one<T: Element>(bytes: &mut &[u8]) -> Option<T> {
    const { assert!(T::IS_PLAIN, "a reducer cannot total `bool`; use `u32`") };
    let padded = bytes.split_off(..size_of::<T>().next_multiple_of(TOTAL_ALIGNMENT))?;
    Some(T::from_limb_bytes(&padded[..size_of::<T>()])).filter(T::is_reduced)
}

impl<A: Element> Totals for (A,) {
    type Output = A;

    fn output(self) -> A {
        self.0
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some((read_one(bytes)?,))
    }
}

macro_rules! tuples {
    ($(($($name:ident)*))*) => {$(
        impl<$($name: Element),*> Totals for ($($name,)*) {
            type Output = Self;

            fn output(self) -> Self {
                self
            }

            fn read(_bytes: &mut &[u8]) -> Option<Self> {
                Some(($(read_one::<$name>(_bytes)?,)*))
            }
        }
    )*};
}
tuples!(() (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

/// Records of totals that a kernel is writing.
pub struct Running {
    pub(crate) gpu: Gpu,
    pub(crate) task_stream: Weak<Mutex<TaskStream>>,
    pub(crate) records: Buffer,
    pub(crate) done: Event,
    pub(crate) checks: Checks,
}

impl Running {
    fn download(&self) -> Result<Secret<u8>> {
        let mut bytes = Secret::from(vec![0; self.records.size()]);
        // If this was the stream's last launch, waiting for the stream also recycles its buffers.
        let task_stream = self.task_stream.upgrade();
        let task_stream = task_stream
            .as_ref()
            .and_then(|task_stream| task_stream.try_lock());
        if let Some(mut task_stream) =
            task_stream.filter(|task_stream| task_stream.ends_at(&self.done))
        {
            task_stream.drain()?;
            task_stream
                .stream()
                .download(&self.records, 0, &mut bytes)?;
        } else {
            self.done.wait()?;
            self.gpu.stream()?.download(&self.records, 0, &mut bytes)?;
        }
        self.checks.verdict()?;
        Ok(bytes)
    }
}

/// What a launch gives its macro: totals for each row.
pub enum Outcome<A> {
    /// The host has computed them.
    Ready(Secret<A>),
    /// A kernel is computing them.
    Running(Running),
}

impl<A: Totals> Outcome<A> {
    /// The totals of the only row.
    pub fn total(self) -> Pending<A::Output> {
        Pending(match self {
            Self::Ready(rows) => State::Ready(rows[0].output()),
            Self::Running(running) => {
                State::Running(running, |mut bytes| A::read(&mut bytes).map(A::output))
            }
        })
    }

    /// The totals of every row.
    pub fn rows(self) -> Pending<Vec<A::Output>> {
        Pending(match self {
            Self::Ready(rows) => State::Ready(rows.iter().copied().map(A::output).collect()),
            Self::Running(running) => State::Running(running, |mut bytes| {
                let next = || (!bytes.is_empty()).then(|| A::read(&mut bytes).map(A::output));
                let rows: Option<Secret<_>> = std::iter::from_fn(next).collect();
                rows.map(Secret::into_vec)
            }),
        })
    }
}

/// The totals of a loop's reducers. Other loops may be launched before they are read.
#[must_use = "`wait` gives the totals"]
pub struct Pending<T>(State<T>);

enum State<T> {
    Ready(T),
    Running(Running, fn(&[u8]) -> Option<T>),
}

impl<T> Pending<T> {
    /// Waits for this loop, and for none that was launched after it. A fault in it, or in a loop
    /// whose results it used, is reported here.
    pub fn wait(self) -> Result<T> {
        match self.0 {
            State::Ready(totals) => Ok(totals),
            State::Running(running, decode) => decode(&running.download()?).ok_or_else(|| {
                let device = running.gpu.id();
                let cause = "a total is not a field element";
                proofmill_device::Error::failed(device, "reducing", cause).into()
            }),
        }
    }
}
