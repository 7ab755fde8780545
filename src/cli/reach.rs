//! Reaching the hub from a phone: the choice in `setup`, and its test in `doctor`.

use std::{net::UdpSocket, time::Duration};

use anyhow::Result;
use url::Url;

use super::setup::{SetupAnswers, ask};
use crate::{
    config::{self, Config, ReachConfig, Vars},
    hub::Hub,
    wording::locale::Msg,
};

const NAMES: [&str; 5] = [
    "ADJUTANT_DOMAIN",
    "ADJUTANT_TUNNEL",
    "ADJUTANT_TUNNEL_TOKEN",
    "ADJUTANT_PUBLIC_URL",
    "ADJUTANT_LISTEN",
];

/// A choice takes out the settings of the others.
pub fn choose() -> Result<SetupAnswers> {
    let listen = Vars::load()?
        .get("ADJUTANT_LISTEN")
        .unwrap_or_default()
        .to_owned();
    let port: u16 = listen
        .rsplit(':')
        .next()
        .and_then(|port| port.parse().ok())
        .unwrap_or(8420);
    let here = if port == 8420 {
        String::new()
    } else {
        format!("127.0.0.1:{port}")
    };
    let blank = String::new;
    let choice = ask(msg!("setup-reach"), false)?;
    let values = match choice.trim_end_matches(['.', ')']) {
        "" => return Ok(Vec::new()),
        "1" => [
            ask(msg!("setup-domain"), false)?,
            blank(),
            blank(),
            blank(),
            here,
        ],
        "2" => [blank(), "cloudflared".into(), blank(), blank(), here],
        "3" => [blank(), "tailscale".into(), blank(), blank(), here],
        "4" => {
            let usual = format!(
                "http://{}:{port}",
                address_on_network().unwrap_or("192.168.1.10".into())
            );
            let typed = Some(ask(msg!("setup-address", usual = &usual), false)?)
                .filter(|typed| !typed.is_empty())
                .unwrap_or(usual);
            match Url::parse(&if typed.contains("://") {
                typed.clone()
            } else {
                format!("http://{typed}")
            }) {
                // With no proxy in front, the hub itself has to listen on the network.
                Ok(url) if url.scheme() == "http" => {
                    let port = url.port().unwrap_or(port);
                    [
                        blank(),
                        blank(),
                        blank(),
                        format!("http://{}:{port}", url.host_str().unwrap_or_default()),
                        format!("0.0.0.0:{port}"),
                    ]
                }
                _ => [blank(), blank(), blank(), typed, here],
            }
        }
        "5" => [blank(), blank(), blank(), blank(), here],
        _ => {
            super::say(msg!("setup-choose"));
            return choose();
        }
    };
    Ok(NAMES.into_iter().zip(values).collect())
}

/// Connecting a UDP socket only asks the routing table, and sends nothing.
fn address_on_network() -> Option<String> {
    let socket = UdpSocket::bind("0.0.0.0:0").ok()?;
    socket.connect("192.0.2.1:9").ok()?;
    Some(socket.local_addr().ok()?.ip().to_string())
}

/// What can be told without a running hub.
pub async fn prepared(config: &Config) -> Result<Msg> {
    match &config.reach {
        ReachConfig::Tunnel(tunnel) => {
            which::which(tunnel.program())
                .map_err(|_| msg!("reach-no-program", program = tunnel.program()))?;
            Ok(msg!("check-tunnel", program = tunnel.program()))
        }
        ReachConfig::Domain(domain) => {
            let found = tokio::net::lookup_host((domain.name.as_str(), 0))
                .await
                .ok()
                .and_then(|mut addresses| addresses.next());
            let address = found
                .ok_or(msg!("reach-no-record", name = &domain.name))?
                .ip()
                .to_string();
            match std::net::TcpListener::bind(domain.listen) {
                Err(error) if error.kind() != std::io::ErrorKind::AddrInUse => {
                    refuse!(
                        "reach-no-port",
                        address = domain.listen.to_string(),
                        cause = error.to_string()
                    )
                }
                _ => Ok(msg!("check-domain", name = &domain.name, address = address)),
            }
        }
        ReachConfig::Direct if config::is_loopback(&config.public_url) => {
            Ok(msg!("reach-only-here"))
        }
        ReachConfig::Direct => Ok(msg!("check-address", address = config.public_url.as_str())),
    }
}

/// Asks the running hub for a page at the address that a phone would use.
pub async fn answers(hub: &Hub) -> Result<Msg> {
    let prepared = prepared(&hub.config).await?;
    let address = hub.address().to_string();
    if matches!(hub.config.reach, ReachConfig::Direct) && config::is_loopback(&hub.address()) {
        return Ok(prepared);
    }
    let client = reqwest::Client::builder()
        .timeout(Duration::from_secs(10))
        .build()?;
    let asked = async {
        anyhow::Ok(
            client
                .get(hub.link("assets/icon.svg"))
                .send()
                .await?
                .error_for_status()?,
        )
    };
    match asked.await {
        Ok(_) if config::is_loopback(&hub.address()) && hub.config.reach.is_told_its_address() => {
            refuse!("reach-no-address")
        }
        Ok(_) => Ok(msg!("check-reached", address = address)),
        Err(error) => refuse!(
            "reach-failed",
            address = address,
            cause = error.root_cause().to_string()
        ),
    }
}
