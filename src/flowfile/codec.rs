//! FlowFile Stream v3: frames back to back, each the magic, the attributes and the content.

use std::fmt;
use std::io::{self, BufRead, ErrorKind, Write};

use super::attributes::check_size;
use super::lengths::{LONG_LENGTH, put_length, put_text};
use super::{Attributes, FlowFile, Spool, now_millis};

pub const MAGIC: &[u8; 7] = b"NiFiFF3";

/// The magic, the number of attributes and the size of the content.
const FIXED_BYTES: u64 = 17;

/// Reads FlowFiles from a stream. Large content goes to an unlinked temporary file.
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    frames: u64,
    /// When the input was last read, and how many of those bytes are left.
    arrival: (u64, u64),
}

impl<R: BufRead> Reader<R> {
    /// A reader of `input`, which must stand at the start of a frame.
    pub fn new(input: R) -> Self {
        Reader { input, frames: 0, arrival: (0, 0) }
    }

    /// The next FlowFile, or `None` at the end of the stream.
    ///
    /// # Errors
    /// A damaged or cut stream is [`ErrorKind::InvalidData`]; nothing after it can be read.
    pub fn read(&mut self) -> io::Result<Option<FlowFile>> {
        let mut flowfile = FlowFile::default();
        Ok(self.read_into(&mut flowfile)?.then_some(flowfile))
    }

    /// As [`read`](Self::read), but reusing the buffers of `flowfile`.
    pub(crate) fn read_into(&mut self, flowfile: &mut FlowFile) -> io::Result<bool> {
        let buffered = self.input.fill_buf()?.len() as u64;
        if buffered == 0 {
            return Ok(false);
        }
        self.read_frame(flowfile).map_err(|error| self.locate(error))?;
        // Frames that arrive together share one reading of the clock.
        let size =
            FIXED_BYTES + flowfile.attributes.encoded().1.len() as u64 + flowfile.content.len();
        let (time, left) = self.arrival;
        flowfile.received = if buffered == left && size <= left { time } else { now_millis() };
        self.arrival = (flowfile.received, buffered.saturating_sub(size));
        flowfile.position = self.frames;
        self.frames += 1;
        Ok(true)
    }

    pub(crate) fn input(&mut self) -> &mut R {
        &mut self.input
    }

    #[inline]
    fn read_frame(&mut self, flowfile: &mut FlowFile) -> io::Result<()> {
        if &self.bytes()? != MAGIC {
            return Err(io::Error::new(ErrorKind::InvalidData, "it does not start with NiFiFF3"));
        }
        let count = match u16::from_be_bytes(self.bytes()?) {
            LONG_LENGTH => u32::from_be_bytes(self.bytes()?) as usize,
            short => usize::from(short),
        };
        flowfile.attributes.decode(&mut self.input, count)?;
        let mut missing = u64::from_be_bytes(self.bytes()?);
        if i64::try_from(missing).is_err() {
            return Err(io::Error::new(ErrorKind::InvalidData, "its content size is negative"));
        }
        // An empty frame may be the last for a long time, so the input is not asked for more.
        if missing > 0
            && let Some(bytes) = self.input.fill_buf()?.get(..missing as usize)
            && flowfile.content.replace_in_memory(bytes)
        {
            self.input.consume(missing as usize);
            return Ok(());
        }
        let mut spool = Spool::reusing(std::mem::take(&mut flowfile.content));
        while missing > 0 {
            let block = self.input.fill_buf()?;
            let taken = (block.len() as u64).min(missing) as usize;
            if taken == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            spool.write_all(&block[..taken])?;
            self.input.consume(taken);
            missing -= taken as u64;
        }
        flowfile.content = spool.finish()?;
        Ok(())
    }

    #[inline]
    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        if let Some(buffered) = self.input.fill_buf()?.first_chunk() {
            bytes = *buffered;
            self.input.consume(N);
        } else {
            self.input.read_exact(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn locate(&self, error: io::Error) -> io::Error {
        let frame = self.frames + 1;
        let damage = match error.kind() {
            ErrorKind::UnexpectedEof => Damage::CutShort(frame),
            ErrorKind::InvalidData => Damage::Invalid(frame, error),
            _ => return error,
        };
        io::Error::new(ErrorKind::InvalidData, damage)
    }
}

#[derive(Debug)]
enum Damage {
    CutShort(u64),
    Invalid(u64, io::Error),
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Damage::CutShort(frame) => {
                write!(f, "damaged stream: it is cut short inside frame {frame}")
            }
            Damage::Invalid(frame, cause) => write!(f, "damaged stream: frame {frame}: {cause}"),
        }
    }
}

impl std::error::Error for Damage {}

/// Whether a [`Reader`] failed only because its stream ends inside a frame.
pub fn is_cut_short(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|cause| cause.downcast_ref()), Some(Damage::CutShort(_)))
}

/// Writes FlowFiles as a stream. It adds no buffering of its own.
#[derive(Debug)]
pub struct Writer<W> {
    output: W,
    header: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// A writer to `output`.
    pub fn new(output: W) -> Self {
        Writer { output, header: Vec::new() }
    }

    /// Writes one frame, with the attributes in their order.
    ///
    /// # Errors
    /// Attributes over 16 MB are refused before anything is written.
    pub fn write(&mut self, flowfile: &FlowFile) -> io::Result<()> {
        check_size(flowfile.attributes.encoded().1.len())?;
        self.header.clear();
        put_header(&mut self.header, &[&flowfile.attributes], &[], flowfile.content.len());
        self.output.write_all(&self.header)?;
        flowfile.content.copy_to(&mut self.output)
    }

    /// Gives the output back.
    pub fn into_inner(self) -> W {
        self.output
    }
}

/// Appends all of a frame but its content. `shared` is copied as it stands, so the children of
/// one parent pay only for what is their `own`.
#[inline]
pub fn put_header(out: &mut Vec<u8>, shared: &[&Attributes], own: &[&[(&str, &str)]], size: u64) {
    let count: usize = shared.iter().map(|attributes| attributes.encoded().0).sum();
    out.extend_from_slice(MAGIC);
    put_length(out, count + own.iter().map(|pairs| pairs.len()).sum::<usize>());
    shared.iter().for_each(|attributes| out.extend_from_slice(attributes.encoded().1));
    for (name, value) in own.iter().copied().flatten() {
        put_text(out, name);
        put_text(out, value);
    }
    out.extend_from_slice(&size.to_be_bytes());
}
