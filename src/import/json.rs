//! The objects of a JSON file, one at a time: alone, one after another, or in an array.
//!
//! They are parsed from a window of memory, which can be wiped, and is several times as fast as a reader.

use std::io::Read;

use serde_json::value::RawValue;

use super::{Input, Position};
use crate::{Result, fail, wipe::Wiped};

const FIRST_WINDOW: usize = 1 << 15;
const MAX_OBJECT_BYTES: usize = 1 << 24;

/// Gives the text of each object to `visit`, with the line on which it starts.
pub(super) fn for_each_object(input: impl Read, mut visit: impl FnMut(Position, &str) -> Result<()>) -> Result<()> {
    let mut window = Window { input, bytes: Wiped::zeroed(FIRST_WINDOW), start: 0, end: 0, line: 1 };
    let mut in_array = false;
    while let Some(next) = window.peek()? {
        let position = Position::Line(window.line);
        match next {
            b'{' => window.object(|text| visit(position, text))?,
            b'[' | b']' if in_array == (next == b']') => {
                in_array = !in_array;
                window.advance(1);
            }
            b',' | b' ' | b'\t' | b'\r' | b'\n' => window.advance(1),
            _ => fail!(BadInput, "{position}: a JSON object should start here"),
        }
    }
    if in_array {
        fail!(BadInput, "line {}: the file ends inside an array", window.line);
    }
    Ok(())
}

struct Window<R> {
    input: R,
    bytes: Wiped,
    start: usize,
    end: usize,
    line: u64,
}

impl<R: Read> Window<R> {
    fn peek(&mut self) -> Result<Option<u8>> {
        Ok((self.start < self.end || self.refill()?).then(|| self.bytes[self.start]))
    }

    fn advance(&mut self, count: usize) {
        self.line += self.bytes[self.start..][..count].iter().map(|&byte| u32::from(byte == b'\n')).sum::<u32>() as u64;
        self.start += count;
    }

    fn object(&mut self, visit: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        loop {
            let text = &self.bytes[self.start..self.end];
            let mut values = serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>();
            let error = match values.next().expect("an object starts here") {
                Ok(object) => {
                    visit(object.get())?;
                    self.advance(values.byte_offset());
                    return Ok(());
                }
                Err(error) => error,
            };
            // A number that the window cuts short, such as `1.`, is reported as invalid and not as cut.
            let cut_short = error.is_eof() || text.last().is_some_and(|last| b"-+.eE".contains(last));
            if !(cut_short && self.refill()?) {
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                fail!(BadInput, "line {}: the JSON object that starts here is broken: {cause}", self.line);
            }
        }
    }

    /// Reads more, after what is still unparsed. `false` at the end of the input.
    fn refill(&mut self) -> Result<bool> {
        let kept = self.end - self.start;
        if kept >= MAX_OBJECT_BYTES {
            fail!(Limit, "line {}: a JSON object has at most {} MB", self.line, MAX_OBJECT_BYTES >> 20);
        }
        self.bytes.copy_within(self.start..self.end, 0);
        if kept > self.bytes.len() / 8 && self.bytes.len() < MAX_OBJECT_BYTES {
            let mut wider = Wiped::zeroed(2 * self.bytes.len());
            wider[..kept].copy_from_slice(&self.bytes[..kept]);
            self.bytes = wider;
        }
        (self.start, self.end) = (0, kept + Input::fill(&mut self.input, &mut self.bytes[kept..])?);
        Ok(self.end > kept)
    }
}
