//! JSON Lines, read one line at a time. The lines may be a circuit's inputs, so every buffer is cleared.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;
use encoding_rs::{Decoder, UTF_8};
use proofmill_arith::Secret;

use crate::error::CauseExt;
use crate::mapping::Stamp;
use crate::system::unbuffered;
use crate::{Cause, Error, FileKind, FileKindExt, STANDARD_STREAM, Source};

const BLOCK_BYTES: usize = 64 << 10;
/// A byte that spells no character becomes U+FFFD, which takes three. The decoder may also hold the
/// start of a character from the block before.
const DECODED_BYTES: usize = 3 * BLOCK_BYTES + 16;

/// A line that is not blank.
pub struct Line {
    /// Its number as an editor shows it: from 1, with blank lines counted.
    pub number: usize,
    /// Its text in UTF-8, named `FILE:NUMBER`. Nothing has checked that it is JSON.
    pub source: Source,
}

/// The lines of a file or pipe in UTF-8, or in UTF-16 with its byte-order mark. An error concerns
/// the whole file, and is the last item.
pub struct JsonLines {
    name: String,
    file: File,
    /// `None` for a pipe.
    stamp: Option<Stamp>,
    /// `None` once the file has ended or failed.
    decoder: Option<Decoder>,
    block: Secret<u8>,
    decoded: Secret<u8>,
    /// The part of `decoded` that is in no line yet.
    unread: Range<usize>,
    is_at_start: bool,
    last_number: usize,
}

impl JsonLines {
    /// Opens the file or pipe at `path`. The path `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(Cause::IsFolder.in_file(&name));
        }
        let open = || -> io::Result<_> {
            let file = if path.as_os_str() == STANDARD_STREAM {
                // Nothing would clear the buffer of `Stdin`.
                unbuffered(io::stdin())?
            } else {
                File::open(path)?
            };
            let metadata = file.metadata()?;
            Ok((file, metadata.is_file().then(|| Stamp::of(&metadata))))
        };
        let (file, stamp) = open().map_err(|error| Cause::Read(error).in_file(&name))?;
        Ok(Self {
            name,
            file,
            stamp,
            decoder: Some(UTF_8.new_decoder()),
            block: vec![0; BLOCK_BYTES].into(),
            decoded: vec![0; DECODED_BYTES].into(),
            unread: 0..0,
            is_at_start: true,
            last_number: 0,
        })
    }

    /// Reads a file once through to count its lines, before any is taken. A pipe gives `None`.
    pub fn count_ahead(&mut self) -> Result<Option<usize>, Error> {
        if self.stamp.is_none() {
            return Ok(None);
        }
        // The shell may have handed over a file of which it had read a part.
        let start = self.file.stream_position();
        let count = self.try_fold(0, |count, line| line.map(|_| count + 1))?;
        let rewound = start.and_then(|start| self.file.seek(SeekFrom::Start(start)));
        rewound.map_err(|error| Cause::Read(error).in_file(&self.name))?;
        self.decoder = Some(UTF_8.new_decoder());
        self.last_number = 0;
        Ok(Some(count))
    }

    /// The next line with its ending, which is empty only at the end of the file. A line stops growing
    /// one byte past the limit for JSON, and its reader then refuses it.
    fn read_line(&mut self) -> Result<Secret<u8>, Cause> {
        let most_bytes = FileKind::Json.limit() as usize + 1;
        let mut line = Secret::default();
        while !self.unread.is_empty() || self.read_block()? {
            let unread = &self.decoded[self.unread.clone()];
            let end = unread.iter().position(|&byte| byte == b'\n');
            let length = end.map_or(unread.len(), |end| end + 1);
            let kept = length.min(most_bytes - line.len());
            line.make_room(kept);
            line.extend_from_slice(&unread[..kept]);
            self.unread.start += length;
            if end.is_some() {
                break;
            }
        }
        Ok(line)
    }

    /// Decodes what the file has ready, so that a slow writer's line waits for no later one. Says
    /// whether the file was still open.
    fn read_block(&mut self) -> Result<bool, Cause> {
        let Some(mut decoder) = self.decoder.take() else {
            return Ok(false);
        };
        let length = loop {
            match self.file.read(&mut self.block) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome.map_err(Cause::Read)?,
            }
        };
        if (self.stamp.as_ref()).is_some_and(|stamp| !stamp.still_holds(&self.file)) {
            return Err(Cause::Changed);
        }
        let block = &self.block[..length];
        let expected = FileKind::Json;
        if std::mem::take(&mut self.is_at_start)
            && let Some(found) = FileKind::sniff(block).filter(|&kind| kind != expected)
        {
            return Err(Cause::WrongKind { expected, found });
        }
        let is_last = length == 0;
        let (_, _, written, _) = decoder.decode_to_utf8(block, &mut self.decoded, is_last);
        self.unread = 0..written;
        self.decoder = (!is_last).then_some(decoder);
        Ok(true)
    }
}

impl Iterator for JsonLines {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut line = match self.read_line() {
                Ok(line) if line.is_empty() => return None,
                Ok(line) => line,
                Err(cause) => return Some(Err(cause.in_file(&self.name))),
            };
            self.last_number += 1;
            // Files that were joined with `cat` each bring their own byte-order mark.
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            if text.trim_ascii().is_empty() {
                continue;
            }
            // Otherwise a parser would find an unfinished value to end in its line 2.
            line.pop_if(|last| *last == b'\n');
            let number = self.last_number;
            let source = Source::new(format!("{}:{number}", self.name), Bytes::from_owner(line));
            return Some(Ok(Line { number, source }));
        }
    }
}
