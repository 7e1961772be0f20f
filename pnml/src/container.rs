//! Finds the XML in a plain file, a gzipped one, or a contest instance.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use quick_xml::encoding::DecodingReader;

use crate::error::printable;
use crate::gunzip::Gunzip;
use crate::{Error, ErrorKind, Reading, document};

const MODEL: &str = "model.pnml";
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_OFFSET: usize = 257;
const BUFFER_BYTES: usize = 1 << 16;

/// Whether a file that starts with these bytes is one for this crate: XML, or anything gzipped.
pub fn recognises(first_bytes: &[u8]) -> bool {
    let first_visible = BufReader::new(DecodingReader::new(first_bytes))
        .bytes()
        .map_while(Result::ok)
        .find(|byte| !byte.is_ascii_whitespace());
    first_bytes.starts_with(GZIP_MAGIC) || first_visible == Some(b'<')
}

/// Reads a file as [`read`] does, or the `model.pnml` of a folder.
pub fn read_path(path: &Path) -> Result<Reading, Error> {
    let file = if path.is_dir() { path.join(MODEL) } else { path.to_owned() };
    if path.is_dir() && !file.exists() {
        return Err(ErrorKind::NotAnInstance.into());
    }
    read(BufReader::with_capacity(BUFFER_BYTES, File::open(file)?))
}

/// Reads PNML, gzipped PNML, or the `model.pnml` in a gzipped tar archive. The content tells which it is.
pub fn read(mut input: impl BufRead) -> Result<Reading, Error> {
    read_any(&mut input)
}

/// Hands `reader` the file `name` of the instance at `path`, if there is one: from the folder, out of the gzipped tar
/// archive, or else from the folder in which that model lies.
pub fn read_beside<T>(
    path: &Path,
    name: &str,
    mut reader: impl FnMut(&mut dyn BufRead) -> T,
) -> Result<Option<T>, Error> {
    let mut read = |content: &mut dyn Read| reader(&mut BufReader::with_capacity(BUFFER_BYTES, content));
    if let Some(mut unpacked) = open_archive(path)? {
        let mut found = None;
        for entry in tar::Archive::new(&mut unpacked).entries().map_err(damage)? {
            let mut entry = entry.map_err(damage)?;
            // Of two with one name, unpacking would leave the last.
            if entry.path().map_err(damage)?.ends_with(name) {
                found = Some(read(&mut entry));
            }
        }
        io::copy(&mut unpacked, &mut io::sink())?;
        return Ok(found);
    }
    match File::open(if path.is_dir() { path.join(name) } else { path.with_file_name(name) }) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => Ok(Some(read(&mut file?))),
    }
}

/// Makes `folder` an instance: writes the model at `path` to it as plain `model.pnml`, and those of `others` that
/// [`read_beside`] would find. No other name is written, whatever an archive holds.
pub fn unpack(path: &Path, others: &[&str], folder: &Path) -> Result<(), Error> {
    let write = |name: &str, content: &mut dyn Read| io::copy(content, &mut File::create(folder.join(name))?).map(drop);
    if let Some(mut unpacked) = open_archive(path)? {
        for entry in tar::Archive::new(&mut unpacked).entries().map_err(damage)? {
            let mut entry = entry.map_err(damage)?;
            let inner = entry.path().map_err(damage)?.into_owned();
            others
                .iter()
                .chain([&MODEL])
                .filter(|name| inner.ends_with(name))
                .try_for_each(|it| write(it, &mut entry))?;
        }
        io::copy(&mut unpacked, &mut io::sink())?;
    } else {
        let model = if path.is_dir() { path.join(MODEL) } else { path.to_owned() };
        match sniff(BufReader::new(File::open(&model)?), 0, GZIP_MAGIC)? {
            (true, packed) => write(MODEL, &mut Gunzip::new(packed))?,
            (false, mut plain) => write(MODEL, &mut plain)?,
        }
        let mut present = others.iter().filter(|name| model.with_file_name(name).is_file());
        present.try_for_each(|name| write(name, &mut File::open(model.with_file_name(name))?))?;
    }
    if folder.join(MODEL).exists() { Ok(()) } else { Err(ErrorKind::NotAnInstance.into()) }
}

/// The tar archive in the file at `path`, if that is a gzipped one.
fn open_archive(path: &Path) -> io::Result<Option<impl BufRead + use<>>> {
    if !path.is_file() {
        return Ok(None);
    }
    let (true, packed) = sniff(BufReader::new(File::open(path)?), 0, GZIP_MAGIC)? else { return Ok(None) };
    let (is_tar, unpacked) = sniff(BufReader::new(Gunzip::new(packed)), TAR_MAGIC_OFFSET, TAR_MAGIC)?;
    Ok(is_tar.then_some(unpacked))
}

fn read_any(input: &mut dyn BufRead) -> Result<Reading, Error> {
    let (is_gzip, mut input) = sniff(input, 0, GZIP_MAGIC)?;
    if !is_gzip {
        return document::read(&mut input);
    }
    let (is_tar, mut unpacked) =
        sniff(BufReader::with_capacity(BUFFER_BYTES, Gunzip::new(input)), TAR_MAGIC_OFFSET, TAR_MAGIC)?;
    let reading = if is_tar { read_instance(&mut unpacked) } else { document::read(&mut unpacked) };
    // A flipped bit can unpack to another valid net, or to a puzzling error. Only the checksum at the very end tells.
    if !matches!(reading, Err(Error { kind: ErrorKind::Archive(_) | ErrorKind::TooLarge(_), .. })) {
        io::copy(&mut unpacked, &mut io::sink())?;
    }
    reading
}

/// Whether `magic` stands at `offset`, and the whole of `input` again.
fn sniff<R: BufRead>(mut input: R, offset: usize, magic: &[u8]) -> io::Result<(bool, impl BufRead + use<R>)> {
    let mut head = Vec::new();
    input.by_ref().take((offset + magic.len()) as u64).read_to_end(&mut head)?;
    Ok((head.get(offset..) == Some(magic), Cursor::new(head).chain(input)))
}

fn read_instance(input: &mut dyn BufRead) -> Result<Reading, Error> {
    let mut reading = None;
    for entry in tar::Archive::new(input).entries().map_err(damage)? {
        let entry = entry.map_err(damage)?;
        if entry.path().map_err(damage)?.ends_with(MODEL) {
            if reading.is_some() {
                return Err(ErrorKind::NotAnInstance.into());
            }
            reading = Some(document::read(&mut BufReader::with_capacity(BUFFER_BYTES, entry))?);
        }
    }
    Ok(reading.ok_or(ErrorKind::NotAnInstance)?)
}

/// Blames the archive for an error, unless it comes from the system or has a cause already.
pub(crate) fn damage(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() || error.get_ref().is_some_and(|cause| cause.is::<ErrorKind>()) {
        return error;
    }
    io::Error::other(ErrorKind::Archive(printable(&error.to_string())))
}
