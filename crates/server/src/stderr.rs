//! A standard error that never makes its writers wait.
//!
//! The engine, the drivers and a panic all write there too, so the queue stands behind the file
//! descriptor and not behind the logger:
//!
//! ```text
//! descriptor 2 --> pipe --> one thread --> queue of lines --> another --> the real standard error
//! ```

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::thread::Builder;
use std::time::Duration;

/// Lines that may wait for a slow reader, which is a few megabytes. Further ones are dropped.
const MOST_QUEUED_LINES: usize = 10_000;
/// How long the end of the program waits for those lines to be read.
const FLUSH_TIME: Duration = Duration::from_secs(2);

/// While this lives, the process's standard error takes every line at once, even if whoever should
/// read it has stalled or gone.
pub struct QueuedStderr {
    original: File,
    /// Its sender is dropped when the last line has been written.
    flushed: Receiver<()>,
}

impl QueuedStderr {
    /// Puts the queue in place for the whole process.
    pub fn install() -> io::Result<Self> {
        let original = File::from(io::stderr().as_fd().try_clone_to_owned()?);
        let mut output = original.try_clone()?;
        let (reader, writer) = io::pipe()?;
        let (queue, lines) = sync_channel::<Vec<u8>>(MOST_QUEUED_LINES);
        let (flushing, flushed) = channel();
        Builder::new().spawn(move || enqueue(reader, &queue))?;
        Builder::new().spawn(move || {
            let _flushing = flushing;
            for line in lines {
                _ = output.write_all(&line);
            }
        })?;
        redirect_to(writer.as_fd())?;
        Ok(Self { original, flushed })
    }
}

impl Drop for QueuedStderr {
    fn drop(&mut self) {
        // This closes the pipe, so both threads run to their ends.
        _ = redirect_to(self.original.as_fd());
        if self.flushed.recv_timeout(FLUSH_TIME) == Err(RecvTimeoutError::Timeout) {
            // The reader has stalled, and a last message would keep the program from ending.
            _ = File::create("/dev/null").and_then(|null| redirect_to(null.as_fd()));
        }
    }
}

/// Empties the pipe into `queue`. The first line to fit after a gap says how long the gap was.
fn enqueue(pipe: PipeReader, queue: &SyncSender<Vec<u8>>) {
    let mut dropped = 0_u64;
    for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
        let mut text = Vec::new();
        if dropped > 0 {
            _ = writeln!(
                text,
                "warning: {dropped} lines were dropped from this log, unread"
            );
        }
        text.extend(line);
        text.push(b'\n');
        dropped = match queue.try_send(text) {
            Ok(()) => 0,
            Err(_) => dropped + 1,
        };
    }
}

#[allow(unsafe_code)]
fn redirect_to(target: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: `target` is open, and the call swaps descriptor 2 in one step, so that it is never
    // closed under those who write to it.
    if unsafe { libc::dup2(target.as_raw_fd(), libc::STDERR_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
