//! From bytes to text, and from a file's text to what is safe to print.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::sync::Mutex;

use crate::mapping::Stamp;

/// A file of up to this size is copied when it is opened, which takes about a millisecond.
const MOST_COPIED_BYTES: u64 = 4 << 20;

/// The text in `bytes`: UTF-8, or UTF-16 with its byte-order mark. The mark is dropped, and bytes
/// that spell no character become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `text` on one line, with nothing that a terminal would obey.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '"' | '\'' | '\\' => safe.push(letter),
            _ => safe.extend(letter.escape_debug()),
        }
    }
    safe
}

/// The start of `text`, [`escaped`], for use in a message.
pub fn printable(text: impl ToString) -> String {
    const LONGEST: usize = 200;
    escaped(&String::from_iter(text.to_string().chars().take(LONGEST)))
}

/// A text file that is needed only if something fails, which may be days after it was opened.
/// Reading it gives what it held when it was opened, or nothing.
pub struct DeferredText(Contents);

enum Contents {
    Copied(Vec<u8>),
    /// The handle outlives a removal or a renaming, and the stamp shows a rewriting.
    Open {
        file: File,
        stamp: Stamp,
        length: u64,
    },
}

impl From<String> for DeferredText {
    fn from(text: String) -> Self {
        Self(Contents::Copied(text.into()))
    }
}

impl DeferredText {
    /// `None` unless `path` is a regular file that can be read.
    pub fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for its writer.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let metadata = file.metadata().ok()?;
        let stamp = Stamp::of(&metadata);
        let length = metadata.len();
        Some(Self(if length <= MOST_COPIED_BYTES {
            Contents::Copied(read_unchanged(&file, &stamp, length)?)
        } else {
            Contents::Open {
                file,
                stamp,
                length,
            }
        }))
    }

    /// Gives `reader` the text in the first `most_bytes`, unless that has been lost.
    pub fn read<T>(&self, most_bytes: usize, reader: impl FnOnce(&str) -> T) -> Option<T> {
        // Many jobs may fail at once, and each would hold a copy of what can be gigabytes.
        static LARGE_READS: Mutex<()> = Mutex::new(());
        let _turn = matches!(self.0, Contents::Open { .. }).then(|| LARGE_READS.lock());
        let bytes = match &self.0 {
            Contents::Copied(bytes) => Cow::from(&bytes[..bytes.len().min(most_bytes)]),
            Contents::Open {
                file,
                stamp,
                length,
            } => read_unchanged(file, stamp, most_bytes.min(*length as usize) as u64)?.into(),
        };
        Some(reader(&decode_text(&bytes)))
    }
}

/// No other thread may be reading `file`.
fn read_unchanged(mut file: &File, stamp: &Stamp, length: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).ok()?;
    bytes.resize(length as usize, 0);
    file.rewind().ok()?;
    file.read_exact(&mut bytes).ok()?;
    stamp.still_holds(file).then_some(bytes)
}
