//! Keeps fetches away from this machine and its networks.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use ip_network::{Ipv4Network, Ipv6Network};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => Ipv4Network::from(v4).is_global() && !v4.is_multicast(),
        IpAddr::V6(v6) => {
            let carried = |high: u16, low: u16| {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            };
            match v6.segments() {
                // NAT64 and 6to4 carry an IPv4 address inside.
                [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                    carried(high, low)
                }
                [0x2000..=0x3fff, ..] => Ipv6Network::from(v6).is_global(),
                _ => false,
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the name leads to a local address")]
pub(super) struct LocalAccess;

/// Checks the very addresses that are then connected to, so a name cannot change its answer in
/// between.
pub(super) struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !addresses.iter().all(|address| is_public(address.ip())) {
                return Err(LocalAccess.into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
