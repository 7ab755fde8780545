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

const DEFAULT_PORT: u16 = 8420;

/// The settings that a choice comes to. One that is left empty is taken out.
#[derive(Default)]
struct ReachChoice {
    domain: String,
    tunnel: String,
    public_url: String,
    listen: String,
}

/// Asks how a phone reaches the hub. A choice takes out the settings of the others.
pub fn choose() -> Result<SetupAnswers> {
    let port = configured_port()?;
    let mut choice = ReachChoice::default();
    if port != DEFAULT_PORT {
        choice.listen = format!("127.0.0.1:{port}");
    }
    let typed = ask(msg!("setup-reach"), false)?;
    match typed.trim_end_matches(['.', ')']) {
        "" => return Ok(Vec::new()),
        "1" => choice.domain = ask(msg!("setup-domain"), false)?,
        "2" => choice.tunnel = "cloudflared".into(),
        "3" => choice.tunnel = "tailscale".into(),
        "4" => choice.ask_address(port)?,
        // Only from this machine.
        "5" => {}
        _ => {
            super::say(msg!("setup-choose"));
            return choose();
        }
    }
    Ok(vec![
        ("ADJUTANT_DOMAIN", choice.domain),
        ("ADJUTANT_TUNNEL", choice.tunnel),
        ("ADJUTANT_TUNNEL_TOKEN", String::new()),
        ("ADJUTANT_PUBLIC_URL", choice.public_url),
        ("ADJUTANT_LISTEN", choice.listen),
    ])
}

impl ReachChoice {
    fn ask_address(&mut self, port: u16) -> Result<()> {
        let host = address_on_network().unwrap_or("192.168.1.10".into());
        let usual = format!("http://{host}:{port}");
        let mut typed = ask(msg!("setup-address", usual = &usual), false)?;
        if typed.is_empty() {
            typed = usual;
        }
        let with_scheme = if typed.contains("://") {
            typed.clone()
        } else {
            format!("http://{typed}")
        };
        match Url::parse(&with_scheme) {
            // With no proxy in front, the hub itself has to listen on the network.
            Ok(url) if url.scheme() == "http" => {
                let host = url.host_str().unwrap_or_default();
                let port = url.port().unwrap_or(port);
                self.public_url = format!("http://{host}:{port}");
                self.listen = format!("0.0.0.0:{port}");
            }
            _ => self.public_url = typed,
        }
        Ok(())
    }
}

fn configured_port() -> Result<u16> {
    let vars = Vars::load()?;
    let listen = vars.get("ADJUTANT_LISTEN").unwrap_or_default();
    let port = listen.rsplit(':').next().and_then(|port| port.parse().ok());
    Ok(port.unwrap_or(DEFAULT_PORT))
}

/// Connecting a UDP socket only asks the routing table, and sends nothing.
fn address_on_network() -> Option<String> {
    let socket = UdpSocket::bind("0.0.0.0:0").ok()?;
    socket.connect("192.0.2.1:9").ok()?;
    Some(socket.local_addr().ok()?.ip().to_string())
}

/// Checks what can be told without a running hub.
pub async fn check_settings(config: &Config) -> Result<Msg> {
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
pub async fn check_running_hub(hub: &Hub) -> Result<Msg> {
    let prepared = check_settings(&hub.config).await?;
    let address = hub.address().to_string();
    if matches!(hub.config.reach, ReachConfig::Direct) && config::is_loopback(&hub.address()) {
        return Ok(prepared);
    }
    let client = reqwest::Client::builder()
        .timeout(Duration::from_secs(10))
        .build()?;
    let response = client.get(hub.link("assets/icon.svg")).send().await;
    let response = response.and_then(reqwest::Response::error_for_status);
    match response.map_err(anyhow::Error::from) {
        Ok(_)
            if config::is_loopback(&hub.address())
                && hub.config.reach.learns_address_from_tunnel() =>
        {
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
