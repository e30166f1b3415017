//! From a file, standard input or memory to a stream of unpacked bytes.

pub(crate) mod checksum;
pub(crate) mod frame;
pub(crate) mod options;
mod unpack;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;

use crate::limits;
use crate::problem::{Control, Error, ErrorKind, Result, remedy};
use crate::words::{nearest, quoted};
use checksum::Checksum;
use frame::Frame;
use unpack::{Gunzipped, Transcoded};

pub type ByteStream = Box<dyn Read + Send>;

/// Where a table, a config or a model comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A file, or a folder of Parquet or Arrow parts.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// The bytes of a file.
    Memory {
        /// What messages call it.
        name: String,
        /// Its content, in any format.
        bytes: Arc<[u8]>,
    },
    /// Typed columns.
    Frame(Arc<Frame>),
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<Frame> for Source {
    fn from(frame: Frame) -> Self {
        Self::Frame(Arc::new(frame))
    }
}

/// Sees a source's bytes as they are read, before they are unpacked.
#[derive(Clone, Default)]
pub struct Tap {
    pub checksum: Option<Checksum>,
    bytes: Arc<AtomicU64>,
}

impl Tap {
    pub fn new(checksum: Option<&Checksum>) -> Self {
        Self { checksum: checksum.cloned(), ..Self::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn on(&self, stream: ByteStream) -> ByteStream {
        Box::new(Tapped(stream, self.clone()))
    }
}

struct Tapped(ByteStream, Tap);

impl Read for Tapped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.bytes.fetch_add(read as u64, Ordering::Relaxed);
        self.1.checksum.iter().for_each(|checksum| checksum.add(&buffer[..read]));
        Ok(read)
    }
}

/// Fails instead of ending at its limit, so that nothing is cut off in silence.
struct Limited<R> {
    inner: R,
    left: u64,
    limit: u64,
}

impl Source {
    /// A path, where `-` is standard input.
    pub fn from_argument(path: &Path) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.to_owned()) }
    }

    /// A copy of a file's bytes, under a name for messages.
    pub fn memory(name: &str, bytes: &[u8]) -> Self {
        Self::Memory { name: name.to_owned(), bytes: bytes.into() }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "standard input".to_owned(),
            Self::Memory { name, .. } => name.clone(),
            Self::Frame(frame) => frame.name().to_owned(),
        }
    }

    pub(crate) fn file_name(&self) -> String {
        let Self::File(path) = self else { return self.name() };
        path.file_name().map_or_else(|| self.name(), |name| name.to_string_lossy().into_owned())
    }

    /// The file's name without its folder and endings.
    pub fn stem(&self) -> String {
        let name = self.name();
        let stem = Path::new(name.trim_end_matches(".gz")).file_stem().filter(|_| !matches!(self, Self::Frame(_)));
        stem.map_or(name.clone(), |stem| stem.to_string_lossy().into_owned())
    }

    /// Refuses a path at which there is nothing.
    pub fn check_exists(&self) -> Result<()> {
        if let Self::File(path) = self {
            path.metadata().map(drop).map_err(|cause| unopened(path, &cause))
        } else {
            Ok(())
        }
    }

    /// Whether it is no pipe.
    pub fn can_be_read_twice(&self) -> bool {
        self.length().is_some() || !self.has_bytes()
    }

    /// The same table in a form that can be read twice.
    pub fn repeatable(self) -> Result<Self> {
        if self.can_be_read_twice() {
            return Ok(self);
        }
        Ok(Self::Memory { name: self.name(), bytes: read_all(self.raw()?, u64::MAX, &self.name())?.into() })
    }

    /// Whether it is neither a frame nor a folder.
    fn has_bytes(&self) -> bool {
        !matches!(self, Self::Frame(_)) && !matches!(self, Self::File(path) if path.is_dir())
    }

    /// The number of bytes, unless they come through a pipe.
    pub fn length(&self) -> Option<u64> {
        match self {
            Self::File(path) => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
            Self::Memory { bytes, .. } => Some(bytes.len() as u64),
            Self::Stdin | Self::Frame(_) => None,
        }
    }

    pub(crate) fn raw(&self) -> Result<ByteStream> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::Memory { bytes, .. } => Box::new(Cursor::new(Arc::clone(bytes))),
            Self::File(path) => Box::new(File::open(path).map_err(|cause| unopened(path, &cause))?),
            Self::Frame(frame) => return Err(Error::invalid("this is a table, not a file").in_file(frame.name())),
        })
    }

    /// The first few characters; none of a frame or a folder.
    pub fn start(&self) -> Result<String> {
        if !self.has_bytes() {
            return Ok(String::new());
        }
        let stream = decoded(self.open(&Tap::default())?, None, &self.name())?;
        Ok(String::from_utf8_lossy(&peek(stream, 256, &self.name())?.0).into_owned())
    }

    /// The bytes, with gzip taken off.
    pub(crate) fn open(&self, tap: &Tap) -> Result<ByteStream> {
        let length = self.length();
        tap.checksum.iter().for_each(|checksum| checksum.expect(length.unwrap_or(0)));
        let (magic, stream) = peek(tap.on(self.raw()?), 2, &self.name())?;
        let limit = limits::unpacked_bytes(length.unwrap_or(160 << 20));
        Ok(if magic == GZIP { Box::new(limited(Gunzipped::new(stream), limit)) } else { stream })
    }
}

pub const GZIP: [u8; 2] = [0x1f, 0x8b];

fn unopened(path: &Path, cause: &io::Error) -> Error {
    if cause.kind() != io::ErrorKind::NotFound {
        return Error::reading(path.display(), cause);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    let advice = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str))
        .map_or("check the path".to_owned(), |near| format!("did you mean {}?", quoted(near)));
    Error::new(ErrorKind::NotFound, "there is no such file").in_file(path.display()).advise(advice)
}

/// A stream's failure. One of our own errors comes out whole.
pub fn unread(file: &str, cause: io::Error) -> Error {
    cause.downcast::<Error>().map_or_else(|cause| Error::reading(file, cause), |error| error.in_file(file))
}

pub fn too_large(limit: u64) -> Error {
    Error::limit(format_args!("unpacked, it is larger than the limit of {} MiB", limit >> 20))
}

/// The first bytes, and a stream that still starts with them.
pub fn peek(mut stream: ByteStream, count: u64, file: &str) -> Result<(Vec<u8>, ByteStream)> {
    let mut start = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut start).map_err(|cause| unread(file, cause))?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

pub fn limited<R: Read>(inner: R, limit: u64) -> impl Read {
    Limited { inner, left: limit, limit }
}

pub fn read_all(stream: impl Read, limit: u64, file: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    limited(stream, limit).read_to_end(&mut bytes).map_err(|cause| unread(file, cause))?;
    Ok(bytes)
}

/// UTF-8 from a byte order mark or the named encoding. Anything else passes through, to be checked later.
pub fn decoded(stream: ByteStream, encoding: Option<&'static Encoding>, file: &str) -> Result<ByteStream> {
    let (start, mut stream) = peek(stream, 3, file)?;
    let marked = Encoding::for_bom(&start);
    stream.read_exact(&mut [0; 3][..marked.map_or(0, |marked| marked.1)]).map_err(|cause| unread(file, cause))?;
    Ok(match marked.map(|marked| marked.0).or(encoding) {
        Some(encoding) if encoding != encoding_rs::UTF_8 => Box::new(Transcoded::new(stream, encoding)),
        _ => stream,
    })
}

pub fn not_utf8(file: &str, line: u64) -> Error {
    let advice = remedy!["name its encoding, as in ", (Control::Encoding, "windows-1252"), ", or save it as UTF-8"];
    Error::invalid("this is not UTF-8 text").at(file, line).advise(advice)
}

/// Checked text, or else the line of the first bad byte.
pub fn utf8(bytes: Vec<u8>) -> Result<String, u64> {
    String::from_utf8(bytes).map_err(|error| {
        1 + memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count() as u64
    })
}

/// A whole text file that is not a table, such as a config or a model.
pub fn read_text(source: &Source, limit: u64) -> Result<String> {
    let file = source.name();
    utf8(read_all(decoded(source.open(&Tap::default())?, None, &file)?, limit, &file)?)
        .map_err(|line| Error::invalid("this is not UTF-8 text").at(&file, line).advise("save it as UTF-8"))
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        let left = self.left.checked_sub(read as u64);
        self.left = left.ok_or_else(|| too_large(self.limit).advise("use a smaller file, or plain CSV"))?;
        Ok(read)
    }
}
