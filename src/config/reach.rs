//! How a phone reaches the hub.

use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::Result;
use secrecy::SecretString;
use url::{Host, Url};

use super::vars::{self, Vars};

const LETS_ENCRYPT: &str = "https://acme-v02.api.letsencrypt.org/directory";

/// The way in which a phone reaches the hub.
#[derive(Clone)]
pub enum ReachConfig {
    /// At the address that it listens on, or through the operator's own proxy.
    Direct,
    Domain(DomainConfig),
    Tunnel(TunnelConfig),
}

/// The hub serves TLS itself, with a certificate that it gets and renews.
#[derive(Clone)]
pub struct DomainConfig {
    pub name: String,
    pub listen: SocketAddr,
    pub directory: Url,
}

#[derive(Clone)]
pub enum TunnelConfig {
    /// With no token it is a quick tunnel, whose address changes at every start.
    Cloudflared(Option<SecretString>),
    Tailscale,
}

impl ReachConfig {
    pub(super) fn from_vars(vars: &Vars) -> Result<ReachConfig> {
        let name = vars.parse("ADJUTANT_DOMAIN", "hub.example.com", parse_domain)?;
        let token = vars.get("ADJUTANT_TUNNEL_TOKEN").map(SecretString::from);
        let tunnel = vars.parse("ADJUTANT_TUNNEL", "cloudflared", |name| {
            match name.to_lowercase().as_str() {
                "cloudflared" | "cloudflare" => Some(TunnelConfig::Cloudflared(token)),
                "tailscale" => Some(TunnelConfig::Tailscale),
                _ => None,
            }
        })?;
        match (name, tunnel) {
            (Some(_), Some(_)) => refuse!("reach-twice"),
            (None, Some(tunnel)) => {
                // A tunnel with a token does not say its address.
                let has_token = matches!(tunnel, TunnelConfig::Cloudflared(Some(_)));
                if has_token && vars.get("ADJUTANT_PUBLIC_URL").is_none() {
                    return Err(vars::wrong(
                        "ADJUTANT_PUBLIC_URL",
                        "https://hub.example.com",
                    ));
                }
                Ok(ReachConfig::Tunnel(tunnel))
            }
            (Some(name), None) => Ok(ReachConfig::Domain(DomainConfig::from_vars(vars, name)?)),
            (None, None) => Ok(ReachConfig::Direct),
        }
    }

    /// Whether the address is known only once the tunnel has said it.
    pub fn learns_address_from_tunnel(&self) -> bool {
        matches!(
            self,
            ReachConfig::Tunnel(TunnelConfig::Cloudflared(None) | TunnelConfig::Tailscale)
        )
    }
}

impl DomainConfig {
    fn from_vars(vars: &Vars, name: String) -> Result<DomainConfig> {
        let listen = vars.parse("ADJUTANT_TLS_LISTEN", "0.0.0.0:443", |value| {
            value.to_socket_addrs().ok()?.next()
        })?;
        let directory = vars.parse("ADJUTANT_ACME_URL", LETS_ENCRYPT, |url| {
            Url::parse(url).ok()
        })?;
        Ok(DomainConfig {
            name,
            listen: listen.unwrap_or(([0, 0, 0, 0], 443).into()),
            directory: directory.map_or_else(|| Url::parse(LETS_ENCRYPT), Ok)?,
        })
    }
}

/// People also paste a whole address.
fn parse_domain(typed: &str) -> Option<String> {
    let host = typed.rsplit("://").next()?.trim_end_matches(['/', '.']);
    match Host::parse(host) {
        Ok(Host::Domain(name)) if !name.contains('*') => Some(name),
        _ => None,
    }
}

impl TunnelConfig {
    pub fn program(&self) -> &'static str {
        match self {
            TunnelConfig::Cloudflared(_) => "cloudflared",
            TunnelConfig::Tailscale => "tailscale",
        }
    }
}

/// Whether the address leads to whichever machine opens it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
