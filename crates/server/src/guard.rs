//! Who is let in.
//!
//! Without a token, the danger on loopback is a web page in a browser on the same machine. Its
//! requests to another origin carry `Origin` or need a preflight, and those through a name of its
//! own that it has pointed at loopback carry that name in `Host`.

use std::net::{IpAddr, SocketAddr};

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};

use crate::config::Access;
use crate::error::Error;
use crate::refusal::{Refusal, Result};

#[derive(Clone, Copy)]
pub enum Guard {
    Local,
    /// Hashes compare in constant time, and hide the token's length too.
    Token(blake3::Hash),
    Anyone,
}

impl Guard {
    pub fn new(access: &Access, address: SocketAddr) -> std::result::Result<Self, Error> {
        match access {
            Access::Local if is_loopback(address.ip()) => Ok(Self::Local),
            Access::Local => Err(Error::Exposed(address)),
            Access::Token(token) => {
                let is_word =
                    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
                let guard = Self::Token(blake3::hash(token.as_bytes()));
                is_word.then_some(guard).ok_or(Error::Token)
            }
            Access::Anyone => Ok(Self::Anyone),
        }
    }

    pub fn check(self, headers: &HeaderMap) -> Result<()> {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let (status, error) = match self {
            Self::Token(hash) if text(AUTHORIZATION).and_then(bearer) == Some(hash) => {
                return Ok(());
            }
            Self::Token(_) => (
                StatusCode::UNAUTHORIZED,
                "send the service's token as `Authorization: Bearer TOKEN`",
            ),
            _ if headers.contains_key(ORIGIN) => (
                StatusCode::FORBIDDEN,
                "a service with no token takes no requests from web pages",
            ),
            Self::Local if !text(HOST).is_some_and(names_loopback) => (
                StatusCode::FORBIDDEN,
                "Host must be localhost or a loopback address, unless the service has a token",
            ),
            Self::Local | Self::Anyone => return Ok(()),
        };
        Err(Refusal::new(status, error))
    }
}

fn bearer(header: &str) -> Option<blake3::Hash> {
    let (scheme, token) = header.split_once(' ')?;
    (scheme.eq_ignore_ascii_case("bearer")).then(|| blake3::hash(token.trim().as_bytes()))
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn names_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback)
    })
}
