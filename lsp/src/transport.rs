//! Messages on stdin and stdout.
//!
//! The transport of `lsp_server` ends at the first body that it cannot parse. Editors that keep texts in UTF-16 send such
//! bodies in ordinary use: half of a surrogate pair is legal in JSON, but not in a Rust string.

use std::io::{self, BufRead, Read, Write};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, ErrorCode, Message};
use serde_json::json;

/// The bytes of `\uXXXX`.
const ESCAPE_BYTES: usize = 6;

/// The threads that serve a connection.
pub struct Transport {
    failure: std::sync::mpsc::Receiver<io::Error>,
    writer: JoinHandle<io::Result<()>>,
}

impl Transport {
    pub fn open() -> io::Result<(Connection, Self)> {
        let (server, Connection { sender, receiver }) = Connection::memory();
        let (complaints, failure) = std::sync::mpsc::channel();
        thread::Builder::new().spawn(move || {
            if let Err(error) = read_all(|message| drop(sender.send(message))) {
                let _ = complaints.send(error);
            }
        })?;
        let write_all = move || receiver.into_iter().try_for_each(|message| message.write(&mut io::stdout().lock()));
        Ok((server, Self { failure, writer: thread::Builder::new().spawn(write_all)? }))
    }

    /// Waits until all has been written. A client that is still connected keeps the reader busy, so that is left.
    pub fn close(self, connection: Connection) -> io::Result<()> {
        drop(connection);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.failure.try_recv().map_or(Ok(()), Err)
    }
}

fn read_all(deliver: impl Fn(Message)) -> io::Result<()> {
    let mut input = io::stdin().lock();
    while let Some(mut body) = read_body(&mut input)? {
        replace_lone_surrogates(&mut body);
        match serde_json::from_str(&String::from_utf8_lossy(&body)) {
            Ok(message) => deliver(message),
            Err(error) => refuse(&error)?,
        }
    }
    Ok(())
}

/// Without a length nothing tells where the next message starts, so that is an error.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let Some(line) = input.lines().next().transpose()? else { return Ok(None) };
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None if line.is_empty() => break,
            None => return Err(io::Error::other(format!("malformed header: {line:?}"))),
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(body))
}

/// The answer to a body that is no message has no id, which a [`Message`] cannot say.
fn refuse(error: &serde_json::Error) -> io::Result<()> {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let error = json!({ "code": code as i32, "message": error.to_string() });
    let (body, mut out) = (json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string(), io::stdout().lock());
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush())
}

/// U+FFFD is as wide as a surrogate in every encoding, so columns stay as they are.
fn replace_lone_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match (escaped_unit(json, at), escaped_unit(json, at + ESCAPE_BYTES)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE_BYTES,
            (Some(0xd800..0xe000), _) => {
                json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            // The escaped character may be a backslash itself.
            _ => 2,
        };
    }
}

fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
