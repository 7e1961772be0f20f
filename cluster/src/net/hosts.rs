//! The list of a run's processes.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

const DEFAULT_PORT: u16 = 7415;

/// The address of each rank, as `host:port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hosts(Vec<String>);

/// Why a text is no list of hosts.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BadHosts {
    #[error("line {0}: expected one address, as in node7 or node7:{DEFAULT_PORT}")]
    Address(usize),
    #[error("line {0}: the address must name one machine, since the other ranks call it")]
    Wildcard(usize),
    #[error("line {0}: this address is listed twice, and ranks on one machine need different ports")]
    Repeated(usize),
    #[error("expected from 1 to {} hosts, one a line", Hosts::MOST)]
    Count,
}

impl Hosts {
    /// The most ranks of a run.
    pub const MOST: usize = 1024;

    /// The addresses, by rank.
    pub fn addresses(&self) -> &[String] {
        &self.0
    }
}

/// One address a line, with or without a port. Blank lines, and all from `#` on, are ignored.
impl FromStr for Hosts {
    type Err = BadHosts;

    fn from_str(text: &str) -> Result<Self, BadHosts> {
        let mut addresses = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let entry = line.split('#').next().unwrap_or(line).trim();
            if entry.is_empty() {
                continue;
            }
            let address = with_port(entry).ok_or(BadHosts::Address(number))?;
            if address.parse::<SocketAddr>().is_ok_and(|it| it.ip().is_unspecified()) {
                return Err(BadHosts::Wildcard(number));
            } else if addresses.contains(&address) {
                return Err(BadHosts::Repeated(number));
            } else if addresses.len() == Self::MOST {
                return Err(BadHosts::Count);
            }
            addresses.push(address);
        }
        if addresses.is_empty() { Err(BadHosts::Count) } else { Ok(Self(addresses)) }
    }
}

fn with_port(entry: &str) -> Option<String> {
    if let Ok(address) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(|ip| SocketAddr::new(ip, DEFAULT_PORT)))
    {
        return (address.port() != 0).then(|| address.to_string());
    }
    let (name, port) = match entry.split_once(':') {
        Some((name, port)) => (name, port.parse().ok()?),
        None => (entry, DEFAULT_PORT),
    };
    let is_name = !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || ".-_".contains(it));
    (is_name && port != 0).then(|| format!("{name}:{port}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_as_people_save_it() {
        let hosts: Hosts = "# ours\r\nnode7\r\n\r\n node7:80 # twice\r\n::1\r\n[::1]:9\r\n127.0.0.1".parse().unwrap();
        assert_eq!(hosts.addresses(), ["node7:7415", "node7:80", "[::1]:7415", "[::1]:9", "127.0.0.1:7415"]);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for bad in ["a b", "a:0", "a:70000", ":5", "a:", "127.0.0.1:0", "a slots=4"] {
            assert_eq!(format!("ok\n{bad}").parse::<Hosts>(), Err(BadHosts::Address(2)), "{bad}");
        }
        assert_eq!("a\n\na:7415".parse::<Hosts>(), Err(BadHosts::Repeated(3)));
        assert_eq!("0.0.0.0:5".parse::<Hosts>(), Err(BadHosts::Wildcard(1)));
        assert_eq!("# none".parse::<Hosts>(), Err(BadHosts::Count));
    }
}
