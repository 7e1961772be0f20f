//! How two processes show each other that they belong to one run.
//!
//! The caller says who it is and what it works on, and the called answers with a challenge. Each then sends an HMAC of
//! both messages under the secret, the caller first, so a stranger who calls learns nothing to guess the secret from.
//! Every message has a fixed size.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use hmac_sha256::{HMAC, Hash};

pub type Digest = [u8; 32];

const CALL: &[u8] = b"spelunk?";
const ANSWER: &[u8] = b"spelunk!";
/// Changes with anything that passes between ranks, the hash that splits the states included.
const PROTOCOL: u32 = 1;
const NONCE_BYTES: usize = 16;
/// The time for a whole handshake.
const PATIENCE: Duration = Duration::from_secs(5);

/// Why a process is turned away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("it does not speak spelunk's protocol")]
    Stranger = 1,
    #[error("the secrets differ")]
    Secret,
    #[error("the versions of spelunk differ")]
    Version,
    #[error("the lists of hosts differ")]
    Hosts,
    #[error(
        "the models differ, or the commands, properties, optimisations, stores, limits on states or use of checkpoints"
    )]
    Subject,
    #[error("another process has that rank")]
    Taken,
}

/// Why a handshake ends without a connection.
#[derive(Debug)]
pub enum Failure {
    Refused(Refusal),
    Broken(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Broken(error)
    }
}

/// What all ranks of a run have in common.
pub struct Terms<'a> {
    pub secret: &'a [u8],
    pub subject: &'a Digest,
    pub ranks: usize,
}

/// What a connection is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub from: usize,
    pub to: usize,
    /// The number of the search, from 1, or 0 for the connection that lasts the whole run.
    pub search: u32,
}

/// The caller's side.
pub fn call(stream: &mut TcpStream, terms: &Terms<'_>, call: Call) -> Result<(), Failure> {
    let deadline = Instant::now() + PATIENCE;
    let numbers = [terms.ranks as u32, call.from as u32, call.to as u32, call.search].map(u32::to_le_bytes);
    let greeting = [CALL, &version()[..], terms.subject, numbers.as_flattened(), &nonce()?[..]].concat();
    stream.write_all(&greeting)?;
    if read::<{ ANSWER.len() }>(stream, deadline)? != ANSWER {
        return Err(Failure::Refused(Refusal::Stranger));
    }
    let said = [&greeting[CALL.len()..], &read::<NONCE_BYTES>(stream, deadline)?[..]].concat();
    stream.write_all(&HMAC::mac([CALL, &said[..]].concat(), terms.secret))?;
    let ([verdict], proof) = (read(stream, deadline)?, read(stream, deadline)?);
    if !HMAC::verify([ANSWER, &said[..], &[verdict]].concat(), terms.secret, &proof) {
        return Err(Failure::Refused(Refusal::Secret));
    }
    let refusals = [Refusal::Version, Refusal::Hosts, Refusal::Subject, Refusal::Taken];
    match refusals.into_iter().find(|&refusal| refusal as u8 == verdict) {
        _ if verdict == 0 => Ok(()),
        refusal => Err(Failure::Refused(refusal.unwrap_or(Refusal::Version))),
    }
}

/// The side of the one who is called, at `rank`. `is_free` has the last word on a caller that has proved itself.
pub fn answer(
    stream: &mut TcpStream,
    terms: &Terms<'_>,
    rank: usize,
    is_free: impl FnOnce(Call) -> bool,
) -> Result<Call, Failure> {
    let (deadline, challenge) = (Instant::now() + PATIENCE, nonce()?);
    if read::<{ CALL.len() }>(stream, deadline)? != CALL {
        return Err(Failure::Refused(Refusal::Stranger));
    }
    let (their_version, subject): (Digest, Digest) = (read(stream, deadline)?, read(stream, deadline)?);
    let (numbers, their_nonce) = (read::<16>(stream, deadline)?, read::<NONCE_BYTES>(stream, deadline)?);
    stream.write_all(&[ANSWER, &challenge[..]].concat())?;
    let said = [&their_version[..], &subject, &numbers, &their_nonce, &challenge].concat();
    if !HMAC::verify([CALL, &said[..]].concat(), terms.secret, &read(stream, deadline)?) {
        stream.write_all(&[Refusal::Secret as u8; 1 + size_of::<Digest>()])?;
        return Err(Failure::Refused(Refusal::Secret));
    }
    let [ranks, from, to, search] = std::array::from_fn(|nth| u32::from_le_bytes(numbers.as_chunks().0[nth]));
    let call = Call { from: from as usize, to: to as usize, search };
    let refusal = if their_version != version() {
        Some(Refusal::Version)
    } else if ranks as usize != terms.ranks || call.to != rank || !(rank + 1..terms.ranks).contains(&call.from) {
        Some(Refusal::Hosts)
    } else if subject != *terms.subject {
        Some(Refusal::Subject)
    } else {
        (!is_free(call)).then_some(Refusal::Taken)
    };
    let verdict = [refusal.map_or(0, |refusal| refusal as u8)];
    stream.write_all(&[&verdict[..], &HMAC::mac([ANSWER, &said[..], &verdict].concat(), terms.secret)].concat())?;
    refusal.map_or(Ok(call), |refusal| Err(Failure::Refused(refusal)))
}

/// States travel as the machine has them, so the order of bytes is a part of the version.
fn version() -> Digest {
    Hash::hash(&[env!("CARGO_PKG_VERSION").as_bytes(), &PROTOCOL.to_ne_bytes()].concat())
}

fn nonce() -> io::Result<[u8; NONCE_BYTES]> {
    let mut nonce = [0; NONCE_BYTES];
    getrandom::fill(&mut nonce).map(|()| nonce).map_err(|error| io::Error::other(error.to_string()))
}

/// The deadline also holds against a peer that sends a byte at a time.
fn read<const BYTES: usize>(stream: &mut TcpStream, deadline: Instant) -> io::Result<[u8; BYTES]> {
    let (mut bytes, mut filled) = ([0; BYTES], 0);
    while filled < BYTES {
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut bytes[filled..]) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(bytes)
}
